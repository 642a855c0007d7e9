import { FIELDS, type Field, type SearchIndex } from '../../store/search-index.ts';

/** How many terms a document has in each of FIELDS. */
export interface Measured {
  lengths: number[];
}

export interface Segment<Entry extends Measured> {
  id: number;
  entries: Entry[];
}

/** The documents that hold a term, and how strongly each does, from 0 to 1. */
export interface Postings {
  documents: number[];
  strengths: number[];
}

const FIELD_WEIGHTS: Record<Field, number> = { name: 3, description: 1, parameters: 0.3, source: 1 };
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.6;

/** Some of an index's segments, seen as one collection. No statistic takes in any other segment. */
export class Corpus<Entry extends Measured> {
  readonly entries: Entry[];
  readonly #index: SearchIndex;
  readonly #starts = new Map<number, number>();
  /** What one occurrence counts for, in each field of each document (BM25F). */
  readonly #worth: Float32Array;

  constructor(index: SearchIndex, segments: Segment<Entry>[]) {
    this.#index = index;
    this.entries = segments.flatMap((segment) => segment.entries);
    let start = 0;
    for (const segment of segments) {
      this.#starts.set(segment.id, start);
      start += segment.entries.length;
    }
    this.#worth = new Float32Array(this.entries.length * FIELDS.length);
    FIELDS.forEach((field, at) => {
      const lengths = this.entries.map((entry) => entry.lengths[at] ?? 0);
      const average = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
      lengths.forEach((length, document) => {
        const dilution = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / average;
        this.#worth[document * FIELDS.length + at] = FIELD_WEIGHTS[field] / dilution;
      });
    });
  }

  postings(term: string): Postings {
    const documents: number[] = [];
    const counts: number[] = [];
    this.#index.forEachOccurrence(term, (segment, position, field) => {
      const start = this.#starts.get(segment);
      if (start === undefined) return;
      const document = start + position;
      const worth = this.#worth[document * FIELDS.length + field] ?? 0;
      if (documents.at(-1) === document) counts.push((counts.pop() ?? 0) + worth);
      else {
        documents.push(document);
        counts.push(worth);
      }
    });
    return { documents, strengths: counts.map((count) => count / (count + SATURATION)) };
  }
}
