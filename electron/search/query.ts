import type { KnownTerms } from './known-terms.ts';
import { lexicon } from './lexicon.ts';
import { readTerms } from './words.ts';

/** One distinct term of a query, with the other terms that may match in its place. */
interface QueryConcept {
  term: string;
  kind: 'subject' | 'action' | 'filler';
  weight: number;
  /** Each term that matches this concept, with a weight from 0 to 1. The concept's own term has 1. */
  forms: Map<string, number>;
}

export interface ParsedQuery {
  concepts: QueryConcept[];
  /** Each pair of adjacent terms. */
  phrases: [string, string][];
}

/** The rest of a longer query is not read. */
export const QUERY_CHARS = 2000;

const KIND_WEIGHTS = { subject: 1, action: 1, filler: 0.2 };
/** The weight of each kind of alternative to a word. */
const SYNONYM = 0.5;
const TRANSLATION = 0.9;
const WORD_PART = 0.4;
const MISSPELLING = 0.7;
/** People state the request first and the details after it, so each word counts a little less than the one before. */
const FADE = 0.05;
const MAX_TERMS = 64;

const WEB_ADDRESS = /\bhttps?:\/\/([^\s/]*)\S*/g;
const FILE_PATH = /(?<!\S)["'`]?(?:~|\.{1,2}|[a-z]:)?[/\\]\S*\.([a-z]\w{1,4})\b/gi;

export function parseQuery(text: string, known: KnownTerms): ParsedQuery {
  // The words inside an address or a path are the call's arguments, not a description of the operation.
  const read = readTerms(text.replace(WEB_ADDRESS, ' url $1 ').replace(FILE_PATH, ' file $1 '));
  const terms = read.terms.slice(0, MAX_TERMS);
  const all = [...terms, ...read.joined].slice(0, MAX_TERMS);
  const mentions = Map.groupBy(all, (term) => term);
  return {
    concepts: [...mentions].map(([term, { length }]) => {
      const position = terms.indexOf(term);
      const kind = kindOf(term, read.words[position] ?? term, position === 0 && terms.length > 1);
      const weight = (KIND_WEIGHTS[kind] * (1 + Math.log(length) / 2)) / (1 + Math.max(position, 0) * FADE);
      return { term, kind, weight, forms: formsOf(term, kind, known) };
    }),
    phrases: terms.slice(1).map((term, at) => [terms[at] ?? '', term]),
  };
}

function kindOf(term: string, word: string, isFirst: boolean): QueryConcept['kind'] {
  const { fillers, commonActions, nounVerbs } = lexicon();
  if (fillers.has(word) || /^\d+$/.test(word)) return 'filler';
  // A plural such as "settings" or "runs" is a noun, even though its stem is a verb.
  const isVerb = !word.endsWith('s') && (commonActions.has(term) || (isFirst && nounVerbs.has(term)));
  return isVerb ? 'action' : 'subject';
}

function formsOf(term: string, kind: QueryConcept['kind'], known: KnownTerms): Map<string, number> {
  const { synonyms, translations } = lexicon();
  const forms = new Map([[term, 1]]);
  const add = (others: string[] | undefined, fit: number): void => {
    for (const other of others ?? []) forms.set(other, Math.max(fit, forms.get(other) ?? 0));
  };
  add(synonyms.get(term), SYNONYM);
  for (const [form, fit] of Array.from(forms)) add(translations.get(form), fit * TRANSLATION);
  if (kind !== 'subject') return forms;
  add(known.compoundsOf(term), WORD_PART);
  if (!synonyms.has(term)) add(known.correctionsOf(term), MISSPELLING);
  return forms;
}
