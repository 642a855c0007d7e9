import { NovaError } from '../../../shared/errors.ts';
import { mapStrings } from '../../../shared/json.ts';
import { KiB } from '../../../shared/limits.ts';
import { shorten } from '../../../shared/text.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { Vault } from '../../vault/vault.ts';
import { envelop } from '../results/envelope.ts';

const QUOTED_CHARS = 4 * KiB;

/** A failed call as a model may see it: secrets masked, and the source's own words capped and enveloped. */
export function presentFailure(error: unknown, source: SourceRecord, vault: Vault): unknown {
  if (!(error instanceof NovaError)) return error;
  const mask = (text: string): string => vault.mask(source.workspaceId, text);
  const quote = (text: string): string => {
    const capped = shorten(text, Math.min(QUOTED_CHARS, source.resultCapBytes));
    return source.trusted ? capped : envelop(source.name, capped);
  };
  const detail = { ...mapStrings(error.detail, mask) };
  if (typeof detail.upstream_message === 'string') detail.upstream_message = quote(detail.upstream_message);
  const data = detail.upstream_data;
  if (data !== undefined) detail.upstream_data = quote(JSON.stringify(data));
  // A client may need the raw data, such as a URL to visit. Passing it as `cause` keeps it out of error bodies.
  return new NovaError(error.code, mask(error.message), detail, { cause: data });
}

/** The error's message followed by the source's own message, if any, to show to the person. */
export function causeOf(error: NovaError): string {
  const said = error.detail.upstream_message;
  return typeof said === 'string' && said.trim() ? `${error.message} It said: ${said.trim()}` : error.message;
}
