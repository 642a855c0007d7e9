// The ids in a call: what kind of thing each names, where, and which of them the call is about.
import type { ArgumentValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase, wordSet } from '../../../shared/text.ts';
import type { DescribedCall } from '../call/described-call.ts';
import {
  areSameKind,
  asId,
  idNameOf,
  isContainer,
  isSortOf,
  isUnique,
  isWrapper,
  nounIn,
  nounOf,
  withoutRole,
  type IdName,
} from './nouns.ts';
import { wordingOf, type Wording } from './operation-wording.ts';

/** The kind of an element on a page, as in `[ref=e13]`. */
export const ELEMENT = 'element';
const MOST_IDS = 200;

/** Arguments that choose among things, or that a write sets. They do not say where the things are. */
const FILTERS = wordSet(
  'state status page per_page page_size limit offset cursor after before sort order direction query q sql search filter since until label assignee user type format field include expand method action priority date origin destination name title body reason',
);
/** A tool that is named for one of these serves many kinds, and an argument says which. */
const ANY_KIND = wordSet('object record item row entity resource query sql table statement');
const KIND_ARGUMENT =
  /^((object|entity|resource|record|item)_)?type$|^(table|collection|model|entity|s?object)(_name)?$/;
const ONE_TABLE =
  /^\s*select\s[^;]{1,2000}?\sfrom\s+(?:\w+\.)?["`]?(\w+)["`]?(?![^]*\b(join|from)\b)(?!\s*,)/i;

export type Scope = Record<string, string>;

/** Where a call looks. */
interface Whereabouts {
  /** Such as `{owner: 'acme', repo: 'web'}`. */
  scope: Scope;
  /** The keys of `scope` that are places which number their things anew. */
  containers: string[];
}

export interface CallId extends Pick<ArgumentValue, 'pointer' | 'name' | 'holder'>, Whereabouts {
  /** As the call has it. */
  written: string;
  id: string;
  kind: string;
  /** Undefined if the argument's name does not say that it is an id. */
  sort: IdName['sort'] | undefined;
}

export interface CallIds
  extends Pick<Wording, 'kind' | 'does' | 'isRead' | 'verb'>, Pick<Whereabouts, 'scope'> {
  ids: CallId[];
  /** The id of the one thing that it reads or acts on. */
  subject: CallId | undefined;
  /** What else the operation's name is about, such as the subject's `address` or its `comments`. */
  part: string[];
}

function isTopLevel({ pointer }: { pointer: string }): boolean {
  return pointer.lastIndexOf('/') === 0;
}

function withKindFromArguments(wording: Wording, values: ArgumentValue[]): Wording {
  if (wording.kind !== '' && !ANY_KIND.has(wording.kind.split('_').at(-1) ?? '')) return wording;
  for (const { name, value } of values.slice(0, MOST_IDS).filter(isTopLevel)) {
    if (typeof value !== 'string') continue;
    const said = KIND_ARGUMENT.test(snakeCase(name)) ? value : ONE_TABLE.exec(value.slice(0, 4000))?.[1];
    if (said) return { ...wording, kind: nounIn(said), words: [nounIn(said)] };
  }
  return /^(query|sql|table|statement)$/.test(wording.kind) ? { ...wording, kind: '', words: [] } : wording;
}

function whereaboutsIn(
  values: ArgumentValue[],
  { pathIds, verb }: Wording,
  pathParams: string[],
): Whereabouts {
  const where: Whereabouts = { scope: {}, containers: [] };
  for (const { name, value } of values.slice(0, MOST_IDS)) {
    const noun = nounIn(name.replace(/(?<=.)_?(url|path|(full_?)?name)$/i, ''));
    const isId = idNameOf(name) !== undefined;
    const isPlace = isContainer(noun, isId) || pathParams.includes(name);
    // A move names the place that the thing is not in yet.
    if (
      typeof value === 'boolean' ||
      (isPlace ? /^(move|transfer)$/.test(verb) && isId : !isId && FILTERS.has(noun))
    )
      continue;
    const key = noun || (pathIds.find((path) => path.name === name)?.kind ?? '');
    // `acme/web` and a link to it name the same repository as `web` does, and its owner too.
    const [last = '', before] = (asId(value) ?? String(value))
      .slice(-256)
      .toLowerCase()
      .split('/')
      .filter(Boolean)
      .toReversed();
    where.scope[key] =
      key === 'repo'
        ? last.replace(/\.git$/, '')
        : (asId(value) ?? String(value)).slice(0, 128).toLowerCase();
    if (key === 'repo' && before) where.scope.owner ??= before;
    if (isPlace) where.containers.push(key);
  }
  return where;
}

/** Undefined if the value is no id. */
function kindOf({ pointer, name }: ArgumentValue, id: string, wording: Wording): string | undefined {
  const inPath = wording.pathIds.find((path) => `/${path.name}` === pointer);
  if (inPath) return inPath.kind;
  if (/^(f\d+)?e\d+$|^\d+_\d+$/.test(id) && /(^|_)(ref|target|uid)$/.test(snakeCase(name))) return ELEMENT;
  const noun = nounIn(name);
  // Under another name, a plain word is an id only if it is named for what the operation is about.
  const mayBeId = /\d/.test(id) ? isUnique(id) || !FILTERS.has(noun) : isSortOf(wording.kind, noun);
  if (!idNameOf(name) && !mayBeId) return undefined;
  // A bare `id` takes its kind from the key above it, or else from the operation.
  const above = pointer
    .split('/')
    .slice(1, -1)
    .map(nounIn)
    .findLast((key) => /\D/.test(key) && !isWrapper(key));
  return withoutRole(noun || (above ?? '')) || wording.kind;
}

function subjectByName(ids: CallId[], { words, aside, does }: Wording): Pick<CallIds, 'subject' | 'part'> {
  // In `set_status {ticket_id, status}`, the status is a value, although it is named like the operation.
  const hasId = ids.some(({ sort }) => sort);
  const own = ids.filter((id) => isTopLevel(id) && (id.sort || !hasId || /\d/.test(id.id)));
  const namedBy = (said: string[]): CallId | undefined => {
    const named = own.filter(({ kind }) => areSameKind(nounOf(said), kind));
    return named.find(({ sort }) => sort) ?? named[0];
  };
  for (let end = words.length; end > 0; end--) {
    const subject = namedBy(words.slice(0, end));
    if (subject) return { subject, part: words.slice(end) };
  }
  // `get_invoice_for_customer` is about a part of the customer, and `set_status` about a part of what its one id names.
  const [only, another] = own.filter(({ sort }) => sort);
  const isAboutIt = !another && (does === 'updates' || words.length === 0 || ANY_KIND.has(nounOf(words)));
  const subject = namedBy(aside) ?? (isAboutIt ? only : undefined);
  return { subject, part: subject && !ANY_KIND.has(nounOf(words)) ? words : [] };
}

export function callIdsOf({ operation, values }: DescribedCall): CallIds {
  const wording = withKindFromArguments(wordingOf(operation), values);
  const outer = whereaboutsIn(values.filter(isTopLevel), wording, operation.pathParams);
  const found = values.flatMap((argument) => {
    const id = asId(argument.value);
    const kind = id === undefined ? undefined : kindOf(argument, id, wording);
    if (id === undefined || kind === undefined) return [];
    const { pointer, name, holder, value } = argument;
    const sort = kind === ELEMENT ? 'id' : idNameOf(name)?.sort;
    return [{ pointer, name, holder, id, written: String(value), kind, sort }];
  });
  const ids = found
    .toSorted((one, other) => Number(!one.sort) - Number(!other.sort))
    .slice(0, MOST_IDS)
    .map((id): CallId => {
      // `{issue: {repo: 'web', number: 7}}` says where in the same object.
      const beside = isTopLevel(id)
        ? []
        : values.filter(({ holder, name }) => holder === id.holder && name !== id.name);
      const inner = whereaboutsIn(beside, wording, []);
      const scope = Object.fromEntries(inner.containers.map((key) => [key, inner.scope[key] ?? '']));
      return {
        ...id,
        scope: { ...outer.scope, ...scope },
        containers: [...outer.containers, ...inner.containers],
      };
    });
  const last = wording.pathIds.at(-1);
  const subject =
    operation.path === null
      ? subjectByName(ids, wording)
      : { subject: ids.find(({ pointer }) => pointer === `/${last?.name}`), part: wording.words };
  const { kind, does, isRead, verb } = wording;
  return { ids, kind, does, isRead, verb, scope: outer.scope, ...subject };
}

/** The id that best says what a call is about. */
export function foremostOf(call: CallIds, isKnown: (id: CallId) => boolean): CallId | undefined {
  const others = call.ids.filter((id) => id.sort === 'id' || (id.sort !== 'number' && isKnown(id)));
  return call.subject ?? targetsOf(call)[0] ?? others.find(({ kind }) => !isContainer(kind)) ?? others[0];
}

/** The records that a write acts on: its subject, or else each one of its own kind, as in a change to many. */
export function targetsOf({ ids, subject, kind, does, isRead }: CallIds): CallId[] {
  if (isRead || does === 'creates') return [];
  if (subject) return [subject];
  return ids.filter((id) => areSameKind(id.kind, kind) || (does === 'updates' && id.kind === kind));
}
