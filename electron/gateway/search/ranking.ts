import type { Corpus, Measured } from './corpus.ts';
import { termsOf } from './words.ts';

const MOST_TERMS = 64;

/** The entries that answer a query in plain words, best first. */
export function* rank<Entry extends Measured>(corpus: Corpus<Entry>, query: string): Generator<Entry> {
  const scores = new Map<number, number>();
  for (const term of [...new Set(termsOf(query))].slice(0, MOST_TERMS)) {
    const { documents, strengths } = corpus.postings(term);
    const rarity = Math.log(1 + (corpus.entries.length - documents.length + 0.5) / (documents.length + 0.5));
    documents.forEach((document, at) => {
      scores.set(document, (scores.get(document) ?? 0) + rarity * (strengths[at] ?? 0));
    });
  }
  for (const [document] of [...scores].sort((a, b) => b[1] - a[1])) {
    const entry = corpus.entries[document];
    if (entry) yield entry;
  }
}
