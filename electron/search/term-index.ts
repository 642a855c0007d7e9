import { setImmediate as nextTurn } from 'node:timers/promises';
import { readTerms, type Terms } from './words.ts';

export const FIELDS = ['name', 'title', 'description', 'parameters', 'source'] as const;
export type SearchField = (typeof FIELDS)[number];

/**
 * A position is one number for a document, a field and a word's offset in that field, so adjacent words have
 * consecutive positions.
 */
export const POSITIONS_PER_FIELD = 512;
export const POSITIONS_PER_DOCUMENT = POSITIONS_PER_FIELD * FIELDS.length;
/** Later words of a long field all get this offset. They still match, but not as phrases. */
const LAST_OFFSET = 255;
/** Small enough that a call which arrives during indexing waits a few milliseconds at most. */
const DOCUMENTS_PER_TURN = 32;
/** Building an index takes several times the memory of the result, so a large source is split into several. */
const DOCUMENTS_PER_INDEX = 2000;
const TERMS_PER_TURN = 5000;

/** What a search returns for a document. Its name and source break ties. */
export interface IndexEntry {
  sourceId: string;
  name: string;
}

export interface IndexDocument<Entry> {
  entry: Entry;
  texts: Record<SearchField, string>;
}

/** An inverted index of some documents. It is packed into strings and typed arrays to save memory. */
export interface TermIndex<Entry> {
  entries: Entry[];
  /** The number of words in each field of each document, in the order of `entries` and FIELDS. */
  lengths: Int32Array;
  /** Every term, one on each line. */
  terms: string;
  /** For each of those terms in turn: how often it occurs, then its positions in ascending order. */
  positions: Int32Array;
  /** The lines of `terms` that a misspelt or partial word may match: all but those found only in parameters. */
  vocabulary: string;
}

/** Several indexes read as one, with their documents numbered in order. */
export interface MergedIndex<Entry> {
  entries: Entry[];
  lengths: Int32Array;
  vocabulary: ReadonlySet<string>;
  /** Where a term occurs, in ascending order. */
  positionsOf(term: string): number[];
}

/** Indexes a few documents in each turn of the event loop, and rejects if the signal aborts. */
export async function buildIndexes<Entry>(
  documents: Iterable<IndexDocument<Entry>>,
  signal?: AbortSignal,
): Promise<TermIndex<Entry>[]> {
  const indexes: TermIndex<Entry>[] = [];
  let builder = new IndexBuilder<Entry>();
  for (const document of documents) {
    if (builder.entries.length % DOCUMENTS_PER_TURN === 0) await nextTurn();
    signal?.throwIfAborted();
    if (builder.entries.length === DOCUMENTS_PER_INDEX) {
      indexes.push(builder.finish());
      builder = new IndexBuilder();
    }
    builder.add(document);
  }
  return [...indexes, builder.finish()];
}

class IndexBuilder<Entry> {
  readonly entries: Entry[] = [];
  readonly #lengths: number[] = [];
  readonly #vocabulary = new Set<string>();
  readonly #positions = new Map<string, number[]>();
  readonly #seen = new Map<string, Terms>();

  add({ entry, texts }: IndexDocument<Entry>): void {
    this.entries.push(entry);
    for (const field of FIELDS) {
      const { terms, joined } = readTerms(texts[field], this.#seen);
      // A repeated word counts for more only in a description.
      const words = field === 'description' ? terms : [...new Set(terms)];
      const start = this.#lengths.length * POSITIONS_PER_FIELD;
      [...words, ...joined].forEach((term, offset) => {
        append(this.#positions, term, start + Math.min(offset, LAST_OFFSET));
        if (field !== 'parameters') this.#vocabulary.add(term);
      });
      this.#lengths.push(words.length);
    }
  }

  finish(): TermIndex<Entry> {
    return {
      entries: this.entries,
      lengths: new Int32Array(this.#lengths),
      terms: [...this.#positions.keys()].join('\n'),
      positions: concat([...this.#positions.values()].flatMap((list) => [[list.length], list])),
      vocabulary: [...this.#vocabulary].join('\n'),
    };
  }
}

/** Makes one dictionary that points into all the indexes, so a look-up skips those that lack the term. */
export async function mergeIndexes<Entry>(indexes: TermIndex<Entry>[]): Promise<MergedIndex<Entry>> {
  /** For each term, pairs of numbers: an index that has it, and where its list starts in that index. */
  const lists = new Map<string, number[]>();
  const vocabulary = new Set<string>();
  const firstPositions: number[] = [];
  let [documents, termsRead] = [0, 0];
  for (const [number, index] of indexes.entries()) {
    let start = 0;
    for (const term of linesOf(index.terms)) {
      append(lists, term, number);
      append(lists, term, start);
      start += 1 + (index.positions[start] ?? 0);
      if (++termsRead % TERMS_PER_TURN === 0) await nextTurn();
    }
    for (const term of linesOf(index.vocabulary)) vocabulary.add(term);
    firstPositions.push(documents * POSITIONS_PER_DOCUMENT);
    documents += index.entries.length;
  }
  return {
    entries: indexes.flatMap((index) => index.entries),
    lengths: concat(indexes.map((index) => index.lengths)),
    vocabulary,
    positionsOf(term) {
      const found: number[] = [];
      const pairs = lists.get(term) ?? [];
      for (let at = 0; at < pairs.length; at += 2) {
        const [number = 0, start = 0] = [pairs[at], pairs[at + 1]];
        const [positions = [], first = 0] = [indexes[number]?.positions, firstPositions[number]];
        const count = positions[start] ?? 0;
        for (let nth = 1; nth <= count; nth++) found.push(first + (positions[start + nth] ?? 0));
      }
      return found;
    },
  };
}

function append(lists: Map<string, number[]>, term: string, value: number): void {
  const list = lists.get(term);
  if (list) list.push(value);
  else lists.set(term, [value]);
}

function concat(lists: ArrayLike<number>[]): Int32Array {
  const all = new Int32Array(lists.reduce((size, list) => size + list.length, 0));
  let end = 0;
  for (const list of lists) {
    all.set(list, end);
    end += list.length;
  }
  return all;
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.split('\n');
}
