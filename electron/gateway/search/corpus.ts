import { LRUCache } from 'lru-cache';
import { FIELDS, type Field, type SearchIndex } from '../../store/search-index.ts';
import { KnownTerms } from './known-terms.ts';

export interface Indexed {
  sourceId: string;
  name: string;
  /** How many words it has in each of FIELDS. */
  lengths: number[];
}

export interface Segment<Entry extends Indexed> {
  id: number;
  entries: Entry[];
  /** The terms of its names and descriptions. */
  vocabulary: string[];
}

/** Where a term occurs. */
export interface Postings {
  documents: Int32Array;
  /** How strongly each of those documents holds it, from 0 to 1. */
  strengths: Float32Array;
  /** Its places in names, titles and descriptions, ascending. Neighbouring words have neighbouring places. */
  places: Int32Array;
  /** A cell is one field of one document. These are the names and titles that hold it, once for each time. */
  headingCells: Int32Array;
}

const FIELD_WEIGHTS: Record<Field, number> = {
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
const PLACES_A_FIELD = 512;
const PLACES_A_DOCUMENT = PLACES_A_FIELD * FIELDS.length;
const CACHED_NUMBERS = 2_000_000;

/** Some of an index's segments, seen as one collection. No statistic takes in any other segment. */
export class Corpus<Entry extends Indexed> {
  readonly entries: Entry[];
  readonly known: KnownTerms;
  readonly #index: SearchIndex;
  readonly #starts = new Map<number, number>();
  /** What one occurrence counts for, in each field of each document (BM25F). */
  readonly #worth: Float32Array;
  /** How many words each field of each document has. */
  readonly #lengths: Int32Array;
  readonly #postings = new LRUCache<string, Postings>({
    maxSize: CACHED_NUMBERS,
    sizeCalculation: ({ documents, places, headingCells }) =>
      200 + 2 * documents.length + places.length + headingCells.length,
    memoMethod: (term) => this.#read(term),
  });

  constructor(index: SearchIndex, segments: Segment<Entry>[]) {
    this.#index = index;
    const ordered = segments.toSorted((a, b) => a.id - b.id);
    this.entries = ordered.flatMap((segment) => segment.entries);
    this.known = new KnownTerms(ordered.flatMap((segment) => segment.vocabulary));
    let start = 0;
    for (const segment of ordered) {
      this.#starts.set(segment.id, start);
      start += segment.entries.length;
    }
    this.#worth = new Float32Array(this.entries.length * FIELDS.length);
    this.#lengths = new Int32Array(this.#worth.length);
    FIELDS.forEach((field, at) => {
      const lengths = this.entries.map((entry) => entry.lengths[at] ?? 0);
      const average =
        lengths.reduce((sum, length) => sum + length, 0) / (lengths.filter(Boolean).length || 1);
      lengths.forEach((length, document) => {
        const dilution = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / (average || 1);
        this.#worth[document * FIELDS.length + at] = FIELD_WEIGHTS[field] / dilution;
        this.#lengths[document * FIELDS.length + at] = length;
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

  /** The documents in which the second term directly follows the first, and whether in a name or title. */
  withPhrase(first: string, second: string): Map<number, boolean> {
    const documents = new Map<number, boolean>();
    const seconds = this.postings(second).places;
    let at = 0;
    for (const place of this.postings(first).places) {
      while ((seconds[at] ?? Infinity) <= place) at++;
      const document = Math.floor(place / PLACES_A_DOCUMENT);
      if (seconds[at] !== place + 1 || documents.has(document)) continue;
      documents.set(document, Math.floor(place / PLACES_A_FIELD) % FIELDS.length <= LAST_HEADING);
    }
    return documents;
  }

  /** For each document, the share of its name or title that these terms make up, each by its weight. */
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
    const places: number[] = [];
    const headingCells: number[] = [];
    this.#index.forEachOccurrence(term, (segment, position, field, offset) => {
      const start = this.#starts.get(segment);
      if (start === undefined) return;
      const document = start + position;
      const cell = document * FIELDS.length + field;
      const isNew = documents.at(-1) !== document;
      if (isNew) documents.push(document);
      counts.push((isNew ? 0 : (counts.pop() ?? 0)) + (this.#worth[cell] ?? 0));
      if (field <= LAST_PROSE) places.push(cell * PLACES_A_FIELD + offset);
      if (field <= LAST_HEADING && offset < (this.#lengths[cell] ?? 0)) headingCells.push(cell);
    });
    return {
      documents: new Int32Array(documents),
      strengths: new Float32Array(counts.map((count) => count / (count + SATURATION))),
      places: new Int32Array(places),
      headingCells: new Int32Array(headingCells),
    };
  }
}
