// What names say: which fields hold ids, and of what kind of thing. A kind is a noun such as `work_order`.
import { LRUCache } from 'lru-cache';
import { snakeCase, wordSet } from '../../../shared/text.ts';

/** A thing can have several of these. A `number` often counts from 1 in each project. */
const SORTS = [
  ['id', wordSet('id uid uuid guid sid gid ref')],
  ['number', wordSet('number no num iid')],
  ['code', wordSet('key code slug sku identifier')],
] as const;
/** They say what part an id plays in a call, and not what it names. */
const ROLE_WORDS = wordSet('new old from to source target destination parent child original current related');
const USER_ROLES = wordSet('assignee reviewer author owner requester reporter creator approver');
const SAME_KIND = new Map([
  ['repository', 'repo'],
  ['organization', 'org'],
  ['pull_request', 'pull'],
  ['email', 'message'],
  ['people', 'person'],
]);
const CONTAINERS = wordSet(
  'owner repo project org workspace team board table database schema base channel calendar folder bucket collection namespace site store shop tenant space',
);

/** Keys that hold what is sent or answered, and do not say what that is. */
const WRAPPERS = wordSet(
  'body input update change patch data result item value record row entry resource node edge hit match object content response list',
);

export interface IdName {
  /** Empty for a bare `id`. */
  noun: string;
  sort: 'id' | 'number' | 'code';
}

function singular(word: string): string {
  return word.replace(/(?<=..)ies$/, 'y').replace(/(?<=ss|x|ch|sh|[^o]us)es$|(?<=.[^sui])s$/, '');
}

export function wordsOf(name: string): string[] {
  return snakeCase(name.slice(0, 100)).split('_').filter(Boolean);
}

export function isPlural(word: string): boolean {
  return singular(word) !== word;
}

export function nounOf(words: string[]): string {
  const noun = words.map(singular).join('_');
  return SAME_KIND.get(noun) ?? noun;
}

interface ReadName {
  noun: string;
  id: IdName | undefined;
}

/** Every record of a list has the same keys, so each is read once. */
const names = new LRUCache<string, ReadName>({
  max: 2000,
  memoMethod(name) {
    const words = wordsOf(name.replace(/(?<=id)_?or_?(key|name|slug)$/i, ''));
    const sort = SORTS.find(([, endings]) => endings.has(singular(words.at(-1) ?? '')))?.[0];
    const noun = nounOf(sort ? words.slice(0, -1) : words);
    return { noun, id: sort ? { noun, sort } : undefined };
  },
});

export function idNameOf(name: string): IdName | undefined {
  return names.memo(name.slice(0, 100)).id;
}

/** `order`, `orders` and `order_id` are all about an `order`. */
export function nounIn(name: string): string {
  return names.memo(name.slice(0, 100)).noun;
}

export function withoutRole(noun: string): string {
  const kind = nounOf(noun.split('_').filter((word) => !ROLE_WORDS.has(word)));
  return USER_ROLES.has(kind) ? 'user' : kind;
}

/** Whether `kind` is the noun, or a sort of it, as a `pending_order` is an `order`. */
export function isSortOf(kind: string, noun: string): boolean {
  return noun !== '' && (kind === noun || kind.endsWith(`_${noun}`));
}

export function areSameKind(one: string, other: string): boolean {
  return isSortOf(one, other) || isSortOf(other, one);
}

/** Whether things are numbered anew inside each one of these. An `owner` has repositories, but an `owner_id` is a person. */
export function isContainer(noun: string, isId = false): boolean {
  return CONTAINERS.has(noun.replace(/_name$/, '')) && !(isId && noun === 'owner');
}

export function isWrapper(noun: string): boolean {
  return WRAPPERS.has(noun);
}

/** The value as an id, if it could be one. */
export function asId(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : undefined;
  const text = JSON.isRawJSON(value) ? value.rawJSON : value;
  // A UUID means the same with or without its dashes, and `#7` is 7.
  if (typeof text !== 'string' || !/^\S{1,128}$/.test(text) || /^https?:/.test(text)) return undefined;
  return /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text)
    ? text.replaceAll('-', '').toLowerCase()
    : text.replace(/^#(?=.)/, '');
}

/** An id such as 7, which many things share. */
export function isCounter(id: string): boolean {
  return /^\d{1,8}$/.test(id);
}

/** An id that is long, or that carries its kind as `cus_42` does, names one thing wherever it stands. */
export function isUnique(id: string): boolean {
  return (
    /^[a-z]{2,}_[a-z\d_]*\d[a-z\d]*$|^gid:|^(?=.*\d)(?=.*[a-z])[\w=-]{11,}$/i.test(id) &&
    !/^\d{4}-\d\d-/.test(id)
  );
}
