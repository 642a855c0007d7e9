// Finds the records in a JSON result. The hard part is telling an object's own id from the ids that it cites.
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import type { CallIds, Scope } from './call-ids.ts';
import {
  asId,
  idNameOf,
  isContainer,
  isSortOf,
  isUnique,
  nounIn,
  withoutRole,
  wordSet,
  type IdName,
} from './nouns.ts';
import { FIELD_HOLDERS, nameOf } from './record-words.ts';
import { mention, type SeenId } from './sighting.ts';

/** Keys that hold an answer's contents, and do not say what those are. */
const WRAPPERS = wordSet(
  'data result item value record row entry node edge hit match object content response list',
);
const MOST_LEVELS = 12;

interface Place {
  kind: string;
  scope: Scope;
  level: number;
  /** The record that the value is in, if any. */
  parent?: { name: string | undefined } | undefined;
  stands: 'alone' | 'in a list' | 'in a map';
  /** In a map of records, the value's key. */
  key?: string | undefined;
  /** The fields that have one value all through the list. They cannot be what tells its items apart. */
  constant?: ReadonlySet<string> | undefined;
}

interface IdField extends IdName {
  key: string;
  id: string;
}

function isObject(value: unknown): value is JsonObject {
  return isJsonObject(value) && !JSON.isRawJSON(value);
}

function idFieldsOf(object: JsonObject): IdField[] {
  return Object.keys(object).flatMap((key) => {
    const idName = idNameOf(key);
    const id = idName && asId(object[key]);
    return id === undefined || !idName ? [] : [{ ...idName, key, id }];
  });
}

function ownIdsOf(object: JsonObject, fields: IdField[], { kind, key, constant }: Place): IdField[] {
  const bare = fields.filter(({ noun }) => noun === '');
  const named = fields.filter(
    (field) =>
      field.noun !== '' &&
      (field.id === key || (isSortOf(kind, field.noun) && !constant?.has(field.key))) &&
      !bare.some(({ sort }) => sort === field.sort),
  );
  const own = [...bare, ...named];
  if (key !== undefined && !own.some(({ id }) => id === key))
    return [...own, { noun: '', sort: 'id', key: '', id: key }];
  // A row from a query has no kind, but a table's first column is usually its key.
  const [first] = fields;
  const isRow = kind === '' && first?.key === Object.keys(object)[0] && !constant?.has(first?.key ?? '');
  return own.length === 0 && first && isRow && nameOf(object, first.noun) ? [first] : own;
}

function constantFieldsOf([first, ...others]: unknown[]): Set<string> {
  if (!isObject(first) || others.length === 0) return new Set();
  const isConstant = (key: string): boolean =>
    others.every((item) => isObject(item) && item[key] === first[key]);
  return new Set(
    idFieldsOf(first)
      .slice(0, 20)
      .map(({ key }) => key)
      .filter(isConstant),
  );
}

/** `{"u1": {…}, "u2": {…}}`, and not an object whose fields happen to be objects. */
function isMapOfRecords(object: JsonObject): boolean {
  const isKeyed = (key: string, member: JsonObject): boolean =>
    (/\d/.test(key) && !/^\d{4}-\d\d/.test(key)) || idFieldsOf(member).some(({ id }) => id === key);
  const keys = Object.keys(object);
  return keys.length > 0 && keys.every((key) => isObject(object[key]) && isKeyed(key, object[key]));
}

function* inValue(value: unknown, place: Place): Generator<SeenId> {
  if (place.level > MOST_LEVELS) return;
  const below = { ...place, level: place.level + 1, key: undefined };
  if (Array.isArray(value)) {
    const listed: Place = { ...below, stands: 'in a list', constant: constantFieldsOf(value) };
    for (const item of value) yield* inValue(item, listed);
  } else if (!isObject(value)) {
    const id = asId(value);
    if (id !== undefined && (isUnique(id) || (place.stands === 'in a list' && /\d|^[A-Z]+$/.test(id))))
      yield mention(id, place.kind);
  } else if (isMapOfRecords(value)) {
    for (const key in value) yield* inValue(value[key], { ...below, stands: 'in a map', key: asId(key) });
  } else yield* inObject(value, place);
}

function* inObject(object: JsonObject, place: Place, asked?: SeenId): Generator<SeenId> {
  const fields = idFieldsOf(object);
  const own = ownIdsOf(object, fields, place);
  const kind =
    own.find(({ noun }) => noun)?.noun ??
    (place.kind || (typeof object.object === 'string' ? nounIn(object.object) : ''));
  const isRecord = own.length > 0 || asked !== undefined;
  const name = isRecord ? nameOf(object, kind)?.text : undefined;
  const isCited = place.parent && (place.stands === 'alone' || (place.stands === 'in a list' && !name));
  const common = {
    record: object,
    scope: isRecord ? { ...containersIn(object, kind), ...place.scope } : undefined,
    within: name || place.stands === 'alone' ? undefined : place.parent?.name,
  };
  const hasSeveralSorts = own.some(({ sort }) => sort !== own[0]?.sort);
  const sortOf = (id: string): IdName['sort'] | undefined =>
    hasSeveralSorts && own.filter((field) => field.id === id).length === 1
      ? own.find((field) => field.id === id)?.sort
      : undefined;
  if (asked) yield { ...common, ...asked, kind: asked.kind || kind, sort: sortOf(asked.id) };
  for (const id of new Set(own.map((field) => field.id)))
    if (id !== asked?.id)
      yield { ...common, id, kind, sort: sortOf(id), isPartial: isCited ? true : undefined };
  for (const field of fields) if (!own.includes(field)) yield mention(field.id, withoutRole(field.noun));

  const ownId = asked?.id ?? own[0]?.id;
  for (const key in object) {
    const member = object[key];
    if (typeof member !== 'object' ? typeof member !== 'string' || idNameOf(key) : member === null) continue;
    const noun = nounIn(key);
    // The things in a record may be numbered anew in each, but one that it cites is not.
    const isOwned = ownId !== undefined && (Array.isArray(member) || FIELD_HOLDERS.has(key));
    yield* inValue(member, {
      kind: !isRecord && WRAPPERS.has(noun) ? place.kind : noun,
      scope: isOwned ? { ...place.scope, [kind]: ownId.toLowerCase() } : place.scope,
      level: place.level + 1,
      parent: isRecord ? { name } : place.parent,
      stands: 'alone',
    });
  }
}

function containersIn(object: JsonObject, kind: string): Scope {
  const scope: Scope = {};
  for (const key in object) {
    const noun = nounIn(key);
    const id = isContainer(noun) && noun !== kind && asId(object[key]);
    if (id) scope[noun] = id.toLowerCase();
  }
  return scope;
}

/** The one object that a result is about, out of wrappers such as `{ok: true, data: {…}}`. */
function singleIn(value: unknown, kind: string): JsonObject | undefined {
  if (!isObject(value)) return undefined;
  if (nameOf(value) || idFieldsOf(value).some(({ noun }) => noun === '' || isSortOf(kind, noun)))
    return value;
  const inner = Object.keys(value).find(
    (key) => typeof value[key] === 'object' && (WRAPPERS.has(nounIn(key)) || isSortOf(kind, nounIn(key))),
  );
  return inner === undefined ? value : singleIn(value[inner], kind);
}

/** `asked` is the id that a read was asked for, if its result should be that id's record. */
export function* sightingsInJson(value: unknown, call: CallIds, asked?: SeenId): Generator<SeenId> {
  const { subject, scope, isRead } = call;
  if (isObject(value) && value.error && !nameOf(value)) return;
  const single = subject && singleIn(value, subject.kind);
  const fields = single ? idFieldsOf(single) : [];
  const ownId = fields.find(({ noun, sort }) => sort === 'id' && (noun === '' || isSortOf(call.kind, noun)));
  const repeatsId = fields.some(
    ({ id, noun }) => id === subject?.id && (noun === '' || !ownId || id === ownId.id),
  );
  const place: Place = { kind: call.kind, scope, level: 0, stands: 'alone' };
  if (single && asked && (repeatsId || !ownId || !call.isGuess)) {
    yield* inObject(single, place, repeatsId && !call.isGuess ? { ...asked, isPartial: undefined } : asked);
  } else if (single && !isRead && repeatsId && call.does !== 'creates') {
    yield* inObject(single, { ...place, kind: subject.kind });
  } else {
    // Accepting a quote may answer with an order, so another write's name does not say what its result is.
    yield* inValue(value, isRead || call.does === 'creates' ? place : { ...place, kind: '' });
  }
}
