// Which fields of a remembered record a write would change.
import { isDeepStrictEqual } from 'node:util';
import type { FieldChange } from '../../../shared/contract/previews.ts';
import { pointerTo } from '../../../shared/json-pointer.ts';
import { isJsonObject, MASK, type JsonObject } from '../../../shared/json.ts';
import { wordSet } from '../../../shared/text.ts';
import type { DescribedCall } from '../call/described-call.ts';
import type { CallId, CallIds } from './call-ids.ts';
import { areSameKind, idNameOf, isPlural, isWrapper, nounIn, wordsOf } from './nouns.ts';
import { FIELD_HOLDERS, nameOf } from './record-words.ts';
import type { Sighting } from './sighting.ts';

/** Every kind of thing has these. Beside an action such as "refund", or a part of a record, they belong to that. */
const COMMON_FIELDS = wordSet(
  'name title body text description content summary subject type amount note currency email phone message reason price total quantity',
);
const MOST_FIELDS = 200;

export interface RecordChange extends FieldChange {
  /** The record's own top-level field that it is in. */
  field: string;
}

function plain(key: string): string {
  return wordsOf(key)
    .join('')
    .replace(/^new(?=.)/, '');
}

/** A list of things is often set by their names or ids, as an issue's labels are. */
function comparable(before: unknown, after: unknown): unknown {
  if (Array.isArray(before) && Array.isArray(after) && !after.some(isJsonObject))
    return before.map((item: unknown) => comparable(item, after[0]));
  if (!isJsonObject(before) || isJsonObject(after) || after === null) return before;
  if (Object.values(before).includes(after)) return after;
  return typeof after === 'number'
    ? (before.number ?? before.id ?? before)
    : (nameOf(before)?.text ?? before);
}

function* compared(
  given: JsonObject,
  known: JsonObject,
  pointer: string,
  kind: string,
  within?: string,
): Generator<RecordChange> {
  const fields = new Map(Object.keys(known).map((key) => [plain(key), key]));
  for (const [name, after] of Object.entries(given).slice(0, MOST_FIELDS)) {
    const argument = pointerTo(pointer, name);
    const key = fields.get(plain(name));
    const before = key === undefined ? undefined : comparable(known[key], after);
    if (isJsonObject(after) && isJsonObject(before))
      yield* compared(after, before, argument, kind, within ?? key);
    else if (
      isJsonObject(after) &&
      (isWrapper(nounIn(name)) || FIELD_HOLDERS.has(name) || areSameKind(nounIn(name), kind))
    )
      yield* compared(after, known, argument, kind, within);
    else if (key === undefined) {
      const holder = Object.keys(known).find((it) => FIELD_HOLDERS.has(it)) ?? '';
      if (isJsonObject(known[holder]))
        yield* compared({ [name]: after }, known[holder], pointer, kind, within ?? holder);
    } else if (before !== MASK && !isSame(before, after))
      yield { argument, before, after, field: within ?? key };
  }
}

function isSame(before: unknown, after: unknown): boolean {
  const isPlain = typeof before !== 'object' && typeof after !== 'object';
  return isPlain
    ? JSON.stringify(before).replaceAll('"', '') === JSON.stringify(after).replaceAll('"', '')
    : isDeepStrictEqual(before, after);
}

/** The record is that of one of the call's targets. The fields to set stand beside its id. */
export function changesTo(
  { record = {} }: Sighting,
  target: CallId,
  { operation }: DescribedCall,
  { part, does }: CallIds,
): RecordChange[] {
  if (operation.path !== null && isPlural(part.at(-1) ?? '')) return [];
  const { holder, kind, containers } = target;
  const pointer = target.pointer
    .split('/')
    .slice(0, Array.isArray(holder[target.name]) ? -2 : -1)
    .join('/');
  const isSet = ([name]: [string, unknown]): boolean =>
    name !== target.name &&
    !operation.pathParams.includes(name) &&
    (idNameOf(name) !== undefined || !containers.includes(nounIn(name)));
  const given = Object.fromEntries(Object.entries(holder).filter(isSet));

  // `modify_user_address` sets the fields of the user's `address`.
  const partKey = Object.keys(record).find((key) => plain(key) === part.join(''));
  const member = partKey === undefined ? undefined : record[partKey];
  const inPart = isJsonObject(member) ? [...compared(given, member, pointer, kind, partKey)] : [];
  if (inPart.length > 0) return inPart;
  const isOwn = ({ field }: RecordChange): boolean =>
    (does === 'updates' && (part.length === 0 || field === partKey)) || !COMMON_FIELDS.has(plain(field));
  return [...compared(given, record, pointer, kind)].filter(isOwn);
}
