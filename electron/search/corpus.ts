import { LRUCache } from 'lru-cache';
import { KnownTerms } from './known-terms.ts';
import {
  FIELDS,
  POSITIONS_PER_DOCUMENT,
  POSITIONS_PER_FIELD,
  type MergedIndex,
  type SearchField,
} from './term-index.ts';

/** Where a term occurs in a corpus. */
interface Postings {
  documents: Int32Array;
  /** How strongly each of those documents matches the term, from 0 to 1. */
  strengths: Float32Array;
  /** The term's positions in names, titles and descriptions, in ascending order. */
  positions: Int32Array;
  /** The cell of each occurrence in a name or title. */
  headingCells: Int32Array;
}

const FIELD_WEIGHTS: Record<SearchField, number> = {
  name: 2,
  title: 2,
  description: 1,
  parameters: 0.3,
  source: 0.5,
};
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.4;
const LAST_HEADING = FIELDS.indexOf('title');
const LAST_PROSE = FIELDS.indexOf('description');
const CACHED_NUMBERS = 2_000_000;

/**
 * The documents that are ranked together, with their BM25F statistics. A cell is one field of one document,
 * numbered `document * FIELDS.length + field`.
 */
export class Corpus<Entry> {
  readonly entries: Entry[];
  readonly known: KnownTerms;
  readonly #index: MergedIndex<Entry>;
  /** The number of words in each cell. */
  readonly #lengths: Int32Array;
  /** The weight of one occurrence in each cell. */
  readonly #weights: Float32Array;
  readonly #postings = new LRUCache<string, Postings>({
    maxSize: CACHED_NUMBERS,
    sizeCalculation: ({ documents, positions, headingCells }) =>
      200 + 2 * documents.length + positions.length + headingCells.length,
    memoMethod: (term) => this.#read(term),
  });

  constructor(index: MergedIndex<Entry>) {
    this.#index = index;
    this.entries = index.entries;
    this.known = new KnownTerms(index.vocabulary);
    this.#lengths = index.lengths;
    this.#weights = new Float32Array(this.#lengths.length);
    FIELDS.forEach((field, at) => {
      const lengths = this.entries.map(
        (_entry, document) => this.#lengths[document * FIELDS.length + at] ?? 0,
      );
      const average =
        lengths.reduce((sum, length) => sum + length, 0) / (lengths.filter(Boolean).length || 1);
      lengths.forEach((length, document) => {
        const dilution = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / (average || 1);
        this.#weights[document * FIELDS.length + at] = FIELD_WEIGHTS[field] / dilution;
      });
    });
  }

  postings(term: string): Postings {
    return this.#postings.memo(term);
  }

  /** The inverse document frequency. */
  rarity(term: string): number {
    const holders = this.postings(term).documents.length;
    return Math.log(1 + (this.entries.length - holders + 0.5) / (holders + 0.5));
  }

  /** The documents in which `second` directly follows `first`. The value is true if that is in a name or title. */
  withPhrase(first: string, second: string): Map<number, boolean> {
    const documents = new Map<number, boolean>();
    const seconds = this.postings(second).positions;
    let at = 0;
    for (const position of this.postings(first).positions) {
      while ((seconds[at] ?? Infinity) <= position) at++;
      const document = Math.floor(position / POSITIONS_PER_DOCUMENT);
      if (seconds[at] !== position + 1 || documents.has(document)) continue;
      documents.set(document, Math.floor(position / POSITIONS_PER_FIELD) % FIELDS.length <= LAST_HEADING);
    }
    return documents;
  }

  /** For each document, the weighted share of its name or title (whichever is higher) that these terms cover. */
  headingCoverage(weights: ReadonlyMap<string, number>): Float32Array {
    const covered = new Float32Array(this.entries.length * FIELDS.length);
    const shares = new Float32Array(this.entries.length);
    for (const [term, weight] of weights) {
      for (const cell of this.postings(term).headingCells) {
        const document = Math.floor(cell / FIELDS.length);
        const share = (covered[cell] = (covered[cell] ?? 0) + weight / (this.#lengths[cell] ?? 1));
        shares[document] = Math.max(share, shares[document] ?? 0);
      }
    }
    return shares;
  }

  #read(term: string): Postings {
    const documents: number[] = [];
    const counts: number[] = [];
    const positions: number[] = [];
    const headingCells: number[] = [];
    for (const position of this.#index.positionsOf(term)) {
      const cell = Math.floor(position / POSITIONS_PER_FIELD);
      const document = Math.floor(cell / FIELDS.length);
      const field = cell % FIELDS.length;
      const isNew = documents.at(-1) !== document;
      if (isNew) documents.push(document);
      counts.push((isNew ? 0 : (counts.pop() ?? 0)) + (this.#weights[cell] ?? 0));
      if (field <= LAST_PROSE) positions.push(position);
      // Joined words are indexed after a field's own words, and do not count towards covering it.
      const isOwnWord = position % POSITIONS_PER_FIELD < (this.#lengths[cell] ?? 0);
      if (field <= LAST_HEADING && isOwnWord) headingCells.push(cell);
    }
    return {
      documents: new Int32Array(documents),
      strengths: new Float32Array(counts.map((count) => count / (count + SATURATION))),
      positions: new Int32Array(positions),
      headingCells: new Int32Array(headingCells),
    };
  }
}
