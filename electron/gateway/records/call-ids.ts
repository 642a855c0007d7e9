// The ids in a call, and what its operation's name or route says about them.
import type { ArgumentValue } from '../../../shared/calls/argument-values.ts';
import { splitRoute } from '../../sources/openapi/route.ts';
import type { DescribedCall } from '../call/described-call.ts';
import type { Operation } from '../catalogue/operation.ts';
import {
  asId,
  idNameOf,
  isContainer,
  isPlural,
  isSortOf,
  isUnique,
  nounIn,
  nounOf,
  withoutRole,
  wordSet,
  wordsOf,
  type IdName,
} from './nouns.ts';

/** The kind of an element on a page, as in `[ref=e13]`. */
export const ELEMENT = 'element';
const MOST_IDS = 200;

const LISTS = wordSet('list search query browse');
const READS = wordSet('get find fetch read retrieve lookup look show view describe load');
const CREATES = wordSet('create add new insert send append copy duplicate clone upload');
/** These are nouns too, so they count as the verb only at the start of a name. */
const CREATES_IF_FIRST = wordSet('post reply comment book open');
const CHANGES = wordSet(
  'update patch put edit modify change set write save rename move delete remove cancel archive',
);
const VERBS = new Set([...LISTS, ...READS, ...CREATES, ...CHANGES]);
const PREPOSITIONS = wordSet('by for of in on to from with');
const FILLERS = wordSet(
  'a an the all my up api one single detail details info information profile summary overview data',
);
/** Arguments that choose among things, or that a write sets. They do not say where the things are. */
const FILTERS = wordSet(
  'state status page per_page page_size limit offset cursor after before sort order direction query q search filter since until label assignee user type format field include expand method action priority date name title body reason',
);

export type Scope = Record<string, string>;

export interface CallId extends Pick<ArgumentValue, 'pointer' | 'name'> {
  /** As the call has it. */
  written: string;
  id: string;
  kind: string;
  /** Undefined if the argument's name does not say that it is an id. */
  sort: IdName['sort'] | undefined;
}

export interface CallIds {
  ids: CallId[];
  /** The kind of thing that the operation is about, or empty. */
  kind: string;
  does: 'lists' | 'creates' | 'other';
  /** By its hint or its name, since many servers mark no tool as a read. */
  isRead: boolean;
  /** The id of the one thing that it reads or acts on. */
  subject: CallId | undefined;
  /** The words that the operation's name has after the subject's kind, such as `address` or `comments`. */
  part: string[];
  /** The operation's name does not mention the subject, which is just the only id. */
  isGuess: boolean;
  /** Where it looks, such as `{owner: 'acme', repo: 'web'}`. */
  scope: Scope;
  /** The keys of `scope` that a thing must be known to be in. */
  containers: string[];
}

interface Wording extends Pick<CallIds, 'kind' | 'does' | 'isRead'> {
  /** What the name says after the verb, and what it says after a preposition. */
  words: string[];
  aside: string[];
}

function wordingOfName({ name, readOnly }: Operation): Wording {
  const all = wordsOf(name).filter((word) => !FILLERS.has(word));
  const known = all.findIndex((word) => VERBS.has(word));
  const at = known === -1 && all.length > 1 ? 0 : known;
  // The verb comes last in `issue_read`.
  const rest = at === all.length - 1 ? all.slice(0, at) : all.slice(at + 1);
  const end = rest.findIndex((word) => PREPOSITIONS.has(word));
  const words = end === -1 ? rest : rest.slice(0, end);
  const verb = all[at] ?? '';
  const isRead = readOnly || LISTS.has(verb) || READS.has(verb);
  const wording = { words, aside: rest.slice(words.length), kind: nounOf(words), isRead };
  if (isRead)
    return { ...wording, does: LISTS.has(verb) || isPlural(words.at(-1) ?? '') ? 'lists' : 'other' };
  return { ...wording, does: CREATES.has(verb) || CREATES_IF_FIRST.has(verb) ? 'creates' : 'other' };
}

interface PathId {
  name: string;
  kind: string;
  /** The route up to and including this parameter. */
  route: string;
}

function segmentsOf({ path }: Operation): string[] {
  return splitRoute(path ?? '').path.split('/');
}

/** In `/repos/{owner}/{repo}/issues/{number}`, these are the `repo` and the `issue`. */
export function pathIdsOf(operation: Operation): PathId[] {
  const segments = segmentsOf(operation);
  return segments.flatMap((segment, at) => {
    const name = /^\{([^{}]+)\}/.exec(segment)?.[1];
    if (name === undefined || segments[at + 1]?.startsWith('{')) return [];
    const collection = segments.slice(0, at).findLast((earlier) => !earlier.startsWith('{')) ?? '';
    return [{ name, kind: nounIn(collection), route: segments.slice(0, at + 1).join('/') }];
  });
}

function wordingOfRoute(operation: Operation, last: PathId | undefined): Wording {
  const after = segmentsOf(operation).slice(last?.route.split('/').length ?? -1);
  const words = after
    .flatMap((segment) => wordsOf(segment.replace(/\.\w+$/, '')))
    .filter((word) => !FILLERS.has(word));
  const isCollection = isPlural(words.at(-1) ?? '');
  const adds = operation.method === 'POST' && !operation.readOnly;
  const does = isCollection ? (adds ? 'creates' : 'lists') : 'other';
  const isAction = !isCollection && !operation.readOnly;
  return {
    words,
    aside: [],
    does,
    isRead: operation.readOnly,
    kind: last && (isAction || words.length === 0) ? last.kind : nounOf(words),
  };
}

function idOf({ pointer, name, value }: ArgumentValue, paths: PathId[], wording: Wording): CallId[] {
  const id = asId(value);
  if (id === undefined) return [];
  const found = { pointer, name, id, written: String(value), sort: idNameOf(name)?.sort };
  const inPath = paths.find((path) => `/${path.name}` === pointer);
  if (inPath) return [{ ...found, kind: inPath.kind }];
  const isElement =
    /(^|_)(ref|target|uid)$/.test(wordsOf(name).join('_')) && /^(f\d+)?e\d+$|^\d+_\d+$/.test(id);
  if (isElement) return [{ ...found, sort: 'id', kind: ELEMENT }];
  // Under another name, a plain word is an id only if it is named for what the operation is about.
  const mayBeId = /\d/.test(id)
    ? isUnique(id) || !FILTERS.has(nounIn(name))
    : isSortOf(wording.kind, nounIn(name));
  if (!found.sort && !mayBeId) return [];
  // A bare `id` takes its kind from the key above it, or else from the operation.
  const above = pointer
    .split('/')
    .slice(1, -1)
    .findLast((key) => !/^(\d+|body)$/.test(key) && key !== name);
  const noun = nounIn(name) || (above === undefined ? wording.kind : nounIn(above));
  return [{ ...found, kind: withoutRole(noun) || wording.kind }];
}

type Subject = Pick<CallIds, 'subject' | 'part' | 'isGuess'>;

function subjectByName(ids: CallId[], { words, aside }: Wording): Subject {
  const own = ids.filter(({ pointer, sort }) => sort && pointer.lastIndexOf('/') === 0);
  const namedBy = (said: string[]): CallId | undefined =>
    own.find(({ kind }) => isSortOf(nounOf(said), kind) || isSortOf(kind, nounOf(said)));
  for (let end = words.length; end > 0; end--) {
    const subject = namedBy(words.slice(0, end));
    if (subject) return { subject, part: words.slice(end), isGuess: false };
  }
  // `get_invoice_for_customer` is about a part of the customer.
  const owner = namedBy(aside);
  if (owner) return { subject: owner, part: words, isGuess: false };
  return { subject: own.length === 1 ? own[0] : undefined, part: [], isGuess: words.length > 0 };
}

const readOperations = new WeakMap<Operation, { paths: PathId[]; wording: Wording }>();

function read(operation: Operation): { paths: PathId[]; wording: Wording } {
  const paths = pathIdsOf(operation);
  const wording =
    operation.path === null ? wordingOfName(operation) : wordingOfRoute(operation, paths.at(-1));
  readOperations.set(operation, { paths, wording });
  return { paths, wording };
}

export function callIdsOf({ operation, values }: DescribedCall): CallIds {
  const { paths, wording } = readOperations.get(operation) ?? read(operation);
  const last = paths.at(-1);
  const all = values.flatMap((value) => idOf(value, paths, wording));
  const ids = all.toSorted((one, other) => Number(!one.sort) - Number(!other.sort)).slice(0, MOST_IDS);
  const subject: Subject =
    operation.path === null
      ? subjectByName(ids, wording)
      : {
          subject: ids.find(({ pointer }) => pointer === `/${last?.name}`),
          part: wording.words,
          isGuess: false,
        };

  const scope: Scope = {};
  const containers: string[] = [];
  for (const { pointer, name, value } of values.slice(0, MOST_IDS)) {
    const noun = nounIn(name).replace(/(?<=.)_name$/, '');
    const isPlace = isContainer(noun) || operation.pathParams.includes(name);
    if (pointer.lastIndexOf('/') > 0 || typeof value === 'boolean' || String(value).length > 128) continue;
    if (!isPlace && !idNameOf(name) && FILTERS.has(noun)) continue;
    const key = noun || (ids.find((id) => id.pointer === pointer)?.kind ?? '');
    scope[key] = (asId(value) ?? String(value)).toLowerCase();
    if (isPlace) containers.push(key);
  }
  return {
    ids,
    kind: wording.kind,
    does: wording.does,
    isRead: wording.isRead,
    ...subject,
    scope,
    containers,
  };
}
