import { randomUUID } from 'node:crypto';
import type { NovaClient } from '../../../shared/client/client.ts';
import type { Secret } from '../../../shared/contract/secrets.ts';
import { NovaError } from '../../../shared/errors.ts';
import { valueAt } from '../../../shared/json-pointer.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { BLANK_SECRET, lacksValue } from '../../../shared/servers/blank-secrets.ts';
import {
  mapPlainTexts,
  mapSecrets,
  plainTextsOf,
  withheldText,
} from '../../../shared/servers/source-values.ts';
import { WITHHELD } from '../../../shared/servers/withheld-urls.ts';
import { withheldUrlFields, type SourceEntry } from './setup-file.ts';

function stillWithheld(field: string): NovaError {
  return new NovaError(
    'invalid_request_error',
    `Replace ${WITHHELD} in its ${field}, then apply the file again.`,
  );
}

/** Nova restores the withheld parts of a URL from the one that it has, so a new entry must have them filled in. */
export function assertFullUrls(entry: JsonObject): void {
  const [field] = withheldUrlFields(entry);
  if (field) throw stillWithheld(field);
}

/** On the computer that made the export, the source still has the texts that the export withheld. */
function withTextsRestored<Entry extends SourceEntry>(
  entry: Entry,
  existing: SourceEntry | undefined,
): Entry {
  const known = new Map(existing && plainTextsOf(existing));
  return mapPlainTexts(entry, (text, field) => {
    if (text !== WITHHELD) return text;
    const present = known.get(field) ?? '';
    if (withheldText(present) !== WITHHELD) throw stillWithheld(field);
    return present;
  });
}

/** Replaces the names of a source's secrets with their ids, and creates a blank for each that the workspace lacks. */
export async function withSecretIds<Entry extends SourceEntry>(
  nova: NovaClient,
  secrets: Map<string, Secret>,
  entry: Entry,
  existing: SourceEntry | undefined,
): Promise<{ source: Entry; blanks: string[] }> {
  if (!existing) assertFullUrls(entry);
  const needed = new Set<string>();
  const named = mapSecrets(withTextsRestored(entry, existing), (value, slot) => {
    if (typeof value === 'string') return value;
    // On the computer that made the export, the source still has the value that the export left out.
    const present = slot.field === 'auth' ? undefined : valueAt(existing, [slot.field, slot.key]);
    if (typeof present === 'string' && !secrets.has(value.secretId)) return present;
    needed.add(value.secretId);
    return value;
  });
  const blanks: string[] = [];
  for (const name of needed) {
    const secret =
      secrets.get(name) ??
      (await nova.secrets.create({ name, value: randomUUID(), contentType: BLANK_SECRET }));
    secrets.set(name, secret);
    if (lacksValue(secret)) blanks.push(name);
  }
  const source = mapSecrets(named, (value) =>
    typeof value === 'string' ? value : { secretId: secrets.get(value.secretId)?.id ?? value.secretId },
  );
  return { source, blanks };
}
