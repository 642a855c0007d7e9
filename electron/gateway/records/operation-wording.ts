// What an operation's name or route says: the kind of thing that it is about, and what it does to that.
import { wordSet } from '../../../shared/text.ts';
import { splitRoute } from '../../sources/openapi/route.ts';
import type { Operation } from '../catalogue/operation.ts';
import { isPlural, nounIn, nounOf, wordsOf } from './nouns.ts';

const LISTS = wordSet('list search query browse');
const READS = wordSet('get find fetch read retrieve lookup look show view describe load');
const CREATES = wordSet('create add new insert send append copy duplicate clone upload');
/** These are nouns too, so they count as the verb only at the start of a name. */
const CREATES_IF_FIRST = wordSet('post reply comment book open');
const UPDATES = wordSet('update patch put edit modify change set write save rename upsert');
const VERBS = new Set([
  ...LISTS,
  ...READS,
  ...CREATES,
  ...UPDATES,
  ...wordSet('move delete remove cancel archive'),
]);
const PREPOSITIONS = wordSet('by for of in on to from with');
const FILLERS = wordSet(
  'a an the all my up api one single batch bulk detail details info information profile summary overview data',
);

interface PathId {
  name: string;
  kind: string;
  /** The route up to and including this parameter. */
  route: string;
}

export interface Wording {
  /** Empty if the name does not say. */
  kind: string;
  /** `other` is a read of one thing, or an action such as "refund". */
  does: 'lists' | 'creates' | 'updates' | 'other';
  /** By its hint or its name, since many servers mark no tool as a read. */
  isRead: boolean;
  verb: string;
  /** What the name says after the verb, or the route after its last id. */
  words: string[];
  /** What the name says after a preposition. */
  aside: string[];
  pathIds: PathId[];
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
  const wording = { verb, words, aside: rest.slice(words.length), kind: nounOf(words), isRead, pathIds: [] };
  if (isRead)
    return { ...wording, does: LISTS.has(verb) || isPlural(words.at(-1) ?? '') ? 'lists' : 'other' };
  if (CREATES.has(verb) || CREATES_IF_FIRST.has(verb)) return { ...wording, does: 'creates' };
  return { ...wording, does: UPDATES.has(verb) ? 'updates' : 'other' };
}

/** In `/repos/{owner}/{repo}/issues/{number}`, these are the `repo` and the `issue`. */
function pathIdsIn(segments: string[]): PathId[] {
  return segments.flatMap((segment, at) => {
    const name = /^\{([^{}]+)\}/.exec(segment)?.[1];
    if (name === undefined || segments[at + 1]?.startsWith('{')) return [];
    const collection = segments.slice(0, at).findLast((earlier) => !earlier.startsWith('{')) ?? '';
    return [{ name, kind: nounIn(collection), route: segments.slice(0, at + 1).join('/') }];
  });
}

function wordingOfRoute({ path, method, readOnly: isRead }: Operation): Wording {
  const segments = splitRoute(path ?? '').path.split('/');
  const pathIds = pathIdsIn(segments);
  const last = pathIds.at(-1);
  const words = segments
    .slice(last?.route.split('/').length ?? -1)
    .flatMap((segment) => wordsOf(segment.replace(/\.\w+$/, '')))
    .filter((word) => !FILLERS.has(word));
  const wording = { verb: isRead ? '' : (words[0] ?? ''), words, aside: [], isRead, pathIds };
  if (isPlural(words.at(-1) ?? ''))
    return { ...wording, kind: nounOf(words), does: method === 'POST' && !isRead ? 'creates' : 'lists' };
  if (isRead)
    return { ...wording, kind: last && words.length === 0 ? last.kind : nounOf(words), does: 'other' };
  const isUpdate = method !== 'DELETE' && (method !== 'POST' || words.length === 0);
  return { ...wording, kind: last?.kind ?? nounOf(words), does: isUpdate ? 'updates' : 'other' };
}

const wordings = new WeakMap<Operation, Wording>();

export function wordingOf(operation: Operation): Wording {
  const wording =
    wordings.get(operation) ??
    (operation.path === null ? wordingOfName(operation) : wordingOfRoute(operation));
  wordings.set(operation, wording);
  return wording;
}
