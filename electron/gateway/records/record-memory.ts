import type { CallToolResult } from '@modelcontextprotocol/server';
import { isText } from '../../../shared/calls/argument-values.ts';
import { maskCredentials } from '../../../shared/calls/credentials-in-calls.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { DAY, KiB, limits } from '../../../shared/limits.ts';
import { oneLine } from '../../../shared/text.ts';
import { shortHash } from '../../platform/ids.ts';
import { destinationOf } from '../../sources/kinds/kinds.ts';
import { parseStoredJson } from '../../store/damage.ts';
import type { SightingScope, SightingTable } from '../../store/sighting-table.ts';
import type { Store } from '../../store/store.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { ELEMENT, targetsOf, type CallIds } from './call-ids.ts';
import { recordAmong, scopeFor, shows, type Wanted } from './matching.ts';
import { assistantsWords, merged } from './next-sighting.ts';
import { asId } from './nouns.ts';
import { nameOf, wordsFrom } from './record-words.ts';
import { partsOf, sightingsIn } from './result-sightings.ts';
import type { Recalled, SeenId, Sighting } from './sighting.ts';
import { pageIn } from './text-sightings.ts';

const RECORD_BYTES = 16 * KiB;
const WRITTEN = { most: 10, chars: 200 };
/** How much of a call's arguments a result is compared with. */
const SAID_CHARS = 64 * KiB;
/** After this long, the words that an assistant gave a record count as the record's own. */
const ASSISTANTS_WORDS_MS = 7 * DAY;
const LOADS_A_PAGE = /navigate|reload|goto|tabs?$/i;
const AMBIGUOUS = Symbol('ambiguous');

/** The records that one source's results have shown, as far as one call may know them. */
export class RecordMemory {
  readonly #table: SightingTable;
  readonly #scope: SightingScope;
  readonly #call: DescribedCall;
  readonly #now: number;
  /** The name that the call's result has given each thing so far. */
  readonly #names = new Map<string, string | undefined | typeof AMBIGUOUS>();

  constructor(store: Store, call: DescribedCall, now: number) {
    const { source } = call.operation;
    this.#table = store.remembered.in(source.workspaceId).sightings;
    // At another address, the same ids name other things.
    this.#scope = { sourceId: source.id, key: shortHash(source.id + destinationOf(source) + call.owner) };
    this.#call = call;
    this.#now = now;
  }

  recall(wanted: Wanted): { record: Recalled | undefined; wasShown: boolean } {
    const sightings = this.#sightingsOf(wanted.id);
    const record = recordAmong(sightings, wanted);
    if (record?.byAssistant && this.#now - record.byAssistant.at > ASSISTANTS_WORDS_MS)
      delete record.byAssistant;
    return { record, wasShown: sightings.some((sighting) => shows(sighting, wanted)) };
  }

  /** Notes that the call has written to a record, whose result may not show it. */
  noteWrite(wanted: Wanted, changedFields: string[]): void {
    // A tool that serves every kind may have written to any of the things with this id.
    const kinds = wanted.kind ? [wanted.kind] : this.#sightingsOf(wanted.id).map(({ kind }) => kind);
    for (const kind of new Set(kinds)) {
      const { record } = this.recall({ ...wanted, kind });
      if (!record) continue;
      const outdated = [...new Set([...(record.outdated ?? []), ...changedFields])];
      this.#put(wanted.id, { ...record, written: this.#withWritten(record), outdated }, record.seenAt);
    }
  }

  /** For a record that its source no longer has. */
  forget(wanted: Wanted): void {
    for (const sighting of this.#sightingsOf(wanted.id))
      if (shows(sighting, wanted)) this.#table.drop(this.#scope, wanted.id, variantOf(sighting));
  }

  *learn(result: CallToolResult, ids: CallIds): Generator<void> {
    const parts = partsOf(result);
    for (const text of parts.texts) this.#turnTo(pageIn(text));
    const said = this.#call.values
      .map(({ value }) => String(value).slice(0, SAID_CHARS))
      .join('\n')
      .slice(0, SAID_CHARS);
    const saidIds = new Set([...(said.match(/[\w#-]+/g) ?? []).map(asId), ...ids.ids.map(({ id }) => id)]);
    const writtenIds = new Set(targetsOf(ids).map(({ id }) => id));
    for (const seen of sightingsIn(parts, ids)) {
      const isWritten = seen?.record !== undefined && writtenIds.has(seen.id);
      if (seen && (isWritten || !saidIds.has(seen.id) || !isEcho(seen, said)))
        this.#remember(seen, isWritten);
      yield;
    }
    yield* this.#table.keepWithin(limits.rememberedBytes);
  }

  /** A new page numbers its elements anew, even if this result does not list them. */
  #turnTo(page: string | undefined): void {
    if (page === undefined) return;
    const current = { id: '', variant: 'page', seenAt: this.#now, body: String(shortHash(page)) };
    const isSameAddress = this.#table.get(this.#scope, current.id, current.variant)?.body === current.body;
    if (isSameAddress && !LOADS_A_PAGE.test(this.#call.operation.name)) return;
    this.#table.dropVariant(this.#scope, ELEMENT);
    this.#table.put(this.#scope, current);
  }

  #remember({ id, ...seen }: SeenId, isWritten: boolean): void {
    const sighting: Sighting = { ...seen, scope: scopeFor(id, seen.scope) };
    const { record, kind, isPartial } = sighting;
    const key = `${id} ${variantOf(sighting)} ${isPartial}`;
    const name = record && nameOf(record, kind)?.text;
    const earlierName = this.#names.get(key);
    if (this.#names.has(key) && (name === undefined || name === earlierName)) return;
    this.#names.set(key, earlierName === undefined ? name : AMBIGUOUS);
    if (earlierName !== undefined) return this.#put(id, { ...sighting, record: {}, isAmbiguous: true });
    if (!record) return this.#put(id, sighting);

    const earlier = this.recall({ ...sighting, id }).record;
    if (isPartial && earlier && !earlier.isPartial) return;
    const next = merged(earlier, sighting);
    next.written = isWritten ? this.#withWritten(earlier) : earlier?.written;
    next.byAssistant = assistantsWords(earlier, next, this.#now);
    this.#put(id, { ...next, record: withinSize(next.record ?? {}) });
  }

  #withWritten(earlier: Sighting | undefined): string[] {
    const texts = this.#call.values.filter(isText).map(({ value }) => oneLine(value.slice(0, WRITTEN.chars)));
    return maskCredentials(
      [...new Set([...texts, ...(earlier?.written ?? [])])].filter(Boolean).slice(0, WRITTEN.most),
    );
  }

  #sightingsOf(id: string): Recalled[] {
    return this.#table
      .find(this.#scope, id)
      .map(({ body, seenAt }) => ({ ...(parseStoredJson(body) as Sighting), seenAt }));
  }

  #put(id: string, sighting: Sighting, seenAt = this.#now): void {
    const body = JSON.stringify({ ...sighting, seenAt: undefined });
    this.#table.put(this.#scope, { id, variant: variantOf(sighting), seenAt, body });
  }
}

/** Whether a result only says back an id and the words that came with it, which shows nothing of the source. */
function isEcho({ id, record, kind }: SeenId, said: string): boolean {
  if (!record) return true;
  const words = wordsFrom(record, kind).filter((text) => text !== id);
  return words.length > 0 && words.every((text) => said.includes(text.replace(/…$/, '')));
}

function variantOf({ kind, record, sort, scope }: Sighting): string {
  if (!record) return `?${kind}`;
  return sort || scope ? `${kind} ${shortHash(JSON.stringify([sort, scope]))}` : kind;
}

/** Leaves out whole fields, the largest first, since a value that was cut would pass for the real one. */
function withinSize(record: JsonObject): JsonObject {
  let excess = JSON.stringify(record).length - RECORD_BYTES;
  if (excess <= 0) return record;
  const sizes = Object.entries(record).map(([key, value]) => ({
    key,
    size: JSON.stringify([key, value]).length - 2,
  }));
  const dropped = new Set<string>();
  for (const { key, size } of sizes.toSorted((one, other) => other.size - one.size)) {
    if (excess <= 0) break;
    dropped.add(key);
    excess -= size;
  }
  return Object.fromEntries(Object.entries(record).filter(([key]) => !dropped.has(key)));
}
