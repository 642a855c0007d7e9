import { distance } from 'fastest-levenshtein';
import { lexicon, topicsOf } from './lexicon.ts';
import { readTerms } from './words.ts';

/** One thing that a query asks for. */
export interface Concept {
  term: string;
  kind: 'subject' | 'action' | 'filler' | 'topic';
  weight: number;
  /** The terms that express it, its own included, with how well each does, up to 1. */
  forms: Map<string, number>;
}

export interface Query {
  concepts: Concept[];
  /** Terms that follow each other. */
  phrases: [string, string][];
}

/** The rest of a longer query is not read. */
export const QUERY_CHARS = 2000;

const KIND_WEIGHTS = { subject: 1, action: 1, filler: 0.2, topic: 0.5 };
/** How well each kind of stand-in expresses a word. */
const SYNONYM = 0.5;
const TRANSLATION = 0.9;
const WORD_PART = 0.4;
const MISSPELLING = 0.7;
/** A request comes first and its details after, so each word counts a little less than the one before. */
const FADE = 0.05;
const MOST_TERMS = 64;
const MOST_LOOKALIKES = 12;

const WEB_ADDRESS = /\bhttps?:\/\/([^\s/]*)\S*/g;
const FILE_PATH = /(?<!\S)["'`]?(?:~|\.{1,2}|[a-z]:)?[/\\]\S*\.([a-z]\w{1,4})\b/gi;

/** `vocabulary` holds the terms that a search can meet. */
export function parseQuery(text: string, vocabulary: string[]): Query {
  // The words inside an address or a path are the call's arguments, not a description of the operation.
  const read = readTerms(text.replace(WEB_ADDRESS, ' url $1 ').replace(FILE_PATH, ' file $1 '));
  const terms = read.terms.slice(0, MOST_TERMS);
  const all = [...terms, ...read.joined].slice(0, MOST_TERMS);
  const mentions = Map.groupBy([...all, ...topicsOf(all)], (term) => term);
  return {
    concepts: [...mentions].map(([term, { length }]) => {
      const position = terms.indexOf(term);
      const kind = kindOf(term, read.words[position] ?? term, position === 0 && terms.length > 1);
      const weight = (KIND_WEIGHTS[kind] * (1 + Math.log(length) / 2)) / (1 + Math.max(position, 0) * FADE);
      return { term, kind, weight, forms: formsOf(term, kind === 'subject' ? vocabulary : []) };
    }),
    phrases: terms.slice(1).map((term, at) => [terms[at] ?? '', term]),
  };
}

function kindOf(term: string, word: string, leads: boolean): Concept['kind'] {
  const { fillers, commonActions, nounVerbs } = lexicon();
  if (term.startsWith('#')) return 'topic';
  if (fillers.has(word) || /^\d+$/.test(word)) return 'filler';
  // A plural is a thing, whatever its stem: "settings", "runs".
  const isVerb = !word.endsWith('s') && (commonActions.has(term) || (leads && nounVerbs.has(term)));
  return isVerb ? 'action' : 'subject';
}

function formsOf(term: string, vocabulary: string[]): Map<string, number> {
  const { synonyms, translations } = lexicon();
  const forms = new Map([[term, 1]]);
  const add = (others: string[] | undefined, fit: number): void => {
    for (const other of others ?? []) forms.set(other, Math.max(fit, forms.get(other) ?? 0));
  };
  add(synonyms.get(term), SYNONYM);
  for (const [form, fit] of Array.from(forms)) add(translations.get(form), fit * TRANSLATION);
  add(compoundsOf(term, vocabulary), WORD_PART);
  add(correctionsOf(term, vocabulary), MISSPELLING);
  return forms;
}

/** Terms that hold this one, as "airquality" holds "quality", or that abbreviate it. */
function compoundsOf(term: string, vocabulary: string[]): string[] {
  if (term.length < 4) return [];
  return closest(
    vocabulary.filter((other) => other.includes(term) || (other.length >= 4 && term.startsWith(other))),
  );
}

/** Terms one slip of the fingers away from a word that neither the index nor the lexicon knows. */
function correctionsOf(term: string, vocabulary: string[]): string[] {
  const { synonyms, topics } = lexicon();
  const isKnown = synonyms.has(term) || topics.has(term) || vocabulary.includes(term);
  if (isKnown || term.length < 5 || /\d/.test(term)) return [];
  const letters = (word: string): string => Array.from(word).sort().join('');
  return closest(
    vocabulary.filter((other) => {
      if (other[0] !== term[0] || Math.abs(other.length - term.length) > 1) return false;
      const edits = distance(term, other);
      return edits === 1 || (edits === 2 && letters(other) === letters(term));
    }),
  );
}

function closest(terms: string[]): string[] {
  return terms.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, MOST_LOOKALIKES);
}
