import type { Corpus } from './corpus.ts';
import { parseQuery } from './query.ts';
import { score } from './scores.ts';
import type { IndexEntry } from './term-index.ts';

interface RankOptions<Entry> {
  limit: number;
  allows(entry: Entry): boolean;
}

/** Results that score below this share of the best one are dropped. */
const MIN_SHARE_OF_BEST = 0.2;
/** Unless one of this many top results is clearly about the query's subject, nothing is returned. */
const SHORTLIST = 5;
/** A band of scores reaches down to this share of its best. */
const BAND = 0.7;

/** The entries that answer a query in plain words, best first. Empty if there are only chance matches. */
export function rank<Entry extends IndexEntry>(
  corpus: Corpus<Entry>,
  text: string,
  options: RankOptions<Entry>,
): Entry[] {
  const query = parseQuery(text, corpus.known);
  const { relevance, evidence, subjects } = score(corpus, query);
  const subjectsAsked = query.concepts.filter(({ kind }) => kind === 'subject').length;
  // If the query names a subject, a document that shares only a verb such as "create" does not match.
  const candidates = relevance.map((value, at) => (subjectsAsked === 0 || evidence[at] ? value : 0));

  const best: Candidate<Entry>[] = [];
  for (const candidate of bestFirst(corpus.entries, candidates)) {
    if (best.length >= Math.max(options.limit, SHORTLIST)) break;
    if (candidate.relevance < MIN_SHARE_OF_BEST * (best[0]?.relevance ?? 0)) break;
    if (options.allows(candidate.entry)) best.push(candidate);
  }
  const needed = evidenceNeeded(corpus.entries.length);
  const isClearMatch = ({ at }: Candidate<Entry>): boolean =>
    subjects[at] === subjectsAsked || (evidence[at] ?? 0) >= needed;
  return best.slice(0, SHORTLIST).some(isClearMatch)
    ? best.slice(0, options.limit).map(({ entry }) => entry)
    : [];
}

/** A larger corpus needs more evidence, because among thousands of documents almost any word appears somewhere. */
function evidenceNeeded(documents: number): number {
  return Math.min(0.55, Math.max(0.25, 0.25 + 0.25 * Math.log10(documents / 100)));
}

interface Candidate<Entry> {
  entry: Entry;
  at: number;
  relevance: number;
}

/** Sorts one band of scores at a time, since a search seldom reads past the first. */
function* bestFirst<Entry extends IndexEntry>(
  entries: Entry[],
  scores: Float32Array,
): Generator<Candidate<Entry>> {
  const highestUpTo = (ceiling: number): number =>
    scores.reduce((most, value) => (value <= ceiling && value > most ? value : most), 0);
  for (let top = highestUpTo(Infinity); top > 0; top = highestUpTo(top * BAND)) {
    const band: Candidate<Entry>[] = [];
    entries.forEach((entry, at) => {
      const relevance = scores[at] ?? 0;
      if (relevance <= top && relevance > top * BAND) band.push({ entry, at, relevance });
    });
    yield* band.sort((a, b) => b.relevance - a.relevance || compareTies(a.entry, b.entry));
  }
}

/** Orders equal scores by name, so that the order in which sources were added has no effect. */
export function compareTies(a: IndexEntry, b: IndexEntry): number {
  return a.name.length - b.name.length || compare(a.name, b.name) || compare(a.sourceId, b.sourceId);
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
