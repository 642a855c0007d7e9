// Finds the records in a JSON result. The hard part is telling an object's own id from the ids that it cites.
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import type { CallIds, Scope } from './call-ids.ts';
import {
  areSameKind,
  asId,
  idNameOf,
  isContainer,
  isSortOf,
  isUnique,
  nounIn,
  withoutRole,
  isCounter,
  isWrapper,
  type IdName,
} from './nouns.ts';
import { nameOf } from './record-words.ts';
import { mention, type SeenId } from './sighting.ts';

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

function ownIdsOf(fields: IdField[], { kind, key }: Place): IdField[] {
  const bare = fields.filter(({ noun }) => noun === '');
  const named = fields.filter(
    (field) =>
      field.noun !== '' &&
      (field.id === key || isSortOf(kind, field.noun)) &&
      !bare.some(({ sort }) => sort === field.sort),
  );
  const own = [...bare, ...named];
  return key === undefined || own.some(({ id }) => id === key)
    ? own
    : [...own, { noun: '', sort: 'id', key: '', id: key }];
}

/** A row from a search or a query has no kind, but a table's first column is usually its key. */
function keyOfRow(object: JsonObject, [first]: IdField[], { kind }: Place): IdField[] {
  return first && kind === '' && first.key === Object.keys(object)[0] && nameOf(object, first.noun)?.isProper
    ? [first]
    : [];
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
    for (const item of value) yield* inValue(item, { ...below, stands: 'in a list' });
  } else if (!isObject(value)) {
    const id = asId(value);
    if (
      id !== undefined &&
      (isUnique(id) ||
        /^\d{9,}$|^[A-Z]+-\d+$/.test(id) ||
        (place.stands === 'in a list' && /\d|^[A-Z]+$/.test(id)))
    )
      yield mention(id, place.kind);
  } else if (isMapOfRecords(value)) {
    for (const key in value) yield* inValue(value[key], { ...below, stands: 'in a map', key: asId(key) });
  } else yield* inObject(value, place);
}

function* inObject(object: JsonObject, place: Place, asked?: SeenId): Generator<SeenId> {
  const fields = idFieldsOf(object);
  const sure = ownIdsOf(fields, place);
  const own = sure.length > 0 || asked ? sure : keyOfRow(object, fields, place);
  const stated = object.object ?? object.resourceType;
  const kind =
    own.find(({ noun }) => noun)?.noun ?? (place.kind || (typeof stated === 'string' ? nounIn(stated) : ''));
  const isRecord = own.length > 0 || asked !== undefined;
  const name = isRecord ? nameOf(object, kind)?.text : undefined;
  const isCited = sure.length === 0 || (place.parent && place.stands !== 'in a map');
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
  if (asked)
    yield {
      ...common,
      ...asked,
      kind: asked.kind || (fields.find(({ id }) => id === asked.id)?.noun ?? '') || kind,
      sort: sortOf(asked.id),
    };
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
    const isOwned = ownId !== undefined && Array.isArray(member) && member.some(hasCounter);
    yield* inValue(member, {
      kind: !isRecord && isWrapper(noun) ? place.kind : noun,
      scope: isOwned ? { ...place.scope, [kind]: ownId.toLowerCase() } : place.scope,
      level: place.level + 1,
      parent: isRecord ? { name } : place.parent,
      stands: 'alone',
    });
  }
}

function hasCounter(item: unknown): boolean {
  return isObject(item) && idFieldsOf(item).some(({ id }) => isCounter(id));
}

function containersIn(object: JsonObject, kind: string): Scope {
  const scope: Scope = {};
  for (const key in object) {
    const noun = nounIn(key);
    const id = isContainer(noun, idNameOf(key) !== undefined) && noun !== kind && asId(object[key]);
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
    (key) => typeof value[key] === 'object' && (isWrapper(nounIn(key)) || isSortOf(kind, nounIn(key))),
  );
  return inner === undefined ? value : singleIn(value[inner], kind);
}

/** Some servers report a failure as an ordinary result. */
function isFailure(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { error, errors, ok, success, status, code, statusCode } = value;
  if (ok === false || success === false || ((error || errors) && !value.data && !nameOf(value))) return true;
  const isBadStatus = [status, code, statusCode].some(
    (number) => typeof number === 'number' && number >= 400 && number < 600,
  );
  const isOnlyWords =
    'message' in value && Object.keys(value).every((key) => /^(message|detail|code|status)$/.test(key));
  return isOnlyWords || (isBadStatus && !idFieldsOf(value).some(({ sort }) => sort === 'id'));
}

/** What an object's ids say of whether it is the record of the call's subject. */
function claimOf(object: JsonObject, { subject, verb }: CallIds): 'is it' | 'is another' | 'has no id' {
  const fields = idFieldsOf(object).filter(({ id, sort }) => sort === 'id' || id === subject?.id);
  const same = fields.find(({ id }) => id === subject?.id);
  if (!same) {
    const isOwn = ({ noun }: IdField): boolean => noun === '' || areSameKind(noun, subject?.kind ?? '');
    // A read by a name or a number answers with another id of the same thing.
    return subject?.sort === 'id' && fields.some(isOwn) ? 'is another' : 'has no id';
  }
  // `{refund_id, order_id}` from `refund_order` is a refund that cites the order.
  const isRival = ({ id, noun }: IdField): boolean =>
    id !== same.id && (noun === verb || (noun === '' && same.sort === 'id'));
  return same.noun !== '' && fields.some(isRival) ? 'is another' : 'is it';
}

/** `asked` is the id that a read was asked for, if its result should be that id's record. */
export function* sightingsInJson(value: unknown, call: CallIds, asked?: SeenId): Generator<SeenId> {
  if (isFailure(value)) return;
  const { subject, scope, isRead, does } = call;
  const single = subject && singleIn(value, subject.kind);
  const claim = single && claimOf(single, call);
  const place: Place = { kind: call.kind, scope, level: 0, stands: 'alone' };
  if (single && asked && claim !== 'is another') yield* inObject(single, place, asked);
  else if (single && !isRead && does !== 'creates' && claim === 'is it')
    yield* inObject(single, { ...place, kind: subject.kind });
  // Accepting a quote may answer with an order, so another write's name does not say what its result is.
  else yield* inValue(value, isRead || does === 'creates' ? place : { ...place, kind: '' });
}
