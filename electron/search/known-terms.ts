import { distance } from 'fastest-levenshtein';

const SHORTEST_PART = 4;
const SHORTEST_MISSPELLING = 5;
const MAX_MATCHES = 12;

/** The terms of a corpus, for matching a partial or misspelt word to them. */
export class KnownTerms {
  readonly #terms: ReadonlySet<string>;
  readonly #byInitial: Map<string, string[]>;
  /** All terms, one on each line. Searching one string is many times faster than searching each term. */
  readonly #lines: string;

  constructor(terms: ReadonlySet<string>) {
    this.#terms = terms;
    this.#byInitial = Map.groupBy(this.#terms, (term) => term.charAt(0));
    this.#lines = `\n${[...this.#terms].join('\n')}\n`;
  }

  /** Known terms that contain this one, as "airquality" contains "quality", or that are a prefix of it. */
  compoundsOf(term: string): string[] {
    if (term.length < SHORTEST_PART) return [];
    const lines = this.#lines;
    const found: string[] = [];
    for (let at = lines.indexOf(term); at !== -1; at = lines.indexOf(term, at + term.length)) {
      found.push(lines.slice(lines.lastIndexOf('\n', at) + 1, lines.indexOf('\n', at)));
    }
    for (let length = SHORTEST_PART; length < term.length; length++) {
      if (this.#terms.has(term.slice(0, length))) found.push(term.slice(0, length));
    }
    return shortest(found);
  }

  /** For an unknown term, the known ones that differ by one letter or by two swapped letters. */
  correctionsOf(term: string): string[] {
    if (this.#terms.has(term) || term.length < SHORTEST_MISSPELLING || /\d/.test(term)) return [];
    const isTypo = (other: string): boolean => {
      if (Math.abs(other.length - term.length) > 1) return false;
      const edits = distance(term, other);
      return edits === 1 || (edits === 2 && sortedLetters(other) === sortedLetters(term));
    };
    return shortest(this.#byInitial.get(term.charAt(0))?.filter(isTypo) ?? []);
  }
}

function sortedLetters(word: string): string {
  return Array.from(word).sort().join('');
}

function shortest(terms: string[]): string[] {
  return terms.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, MAX_MATCHES);
}
