import { FIELDS, type Field } from '../../store/search-index.ts';
import { topicsOf } from './lexicon.ts';
import { readTerms } from './words.ts';

/** A document as the index takes it. */
export interface Analysis {
  /** For each of FIELDS, the terms to index. */
  fields: string[][];
  /** For each of FIELDS, how many of them are words of the text. */
  lengths: number[];
  /** The words worth guessing at from a misspelt or partial one. */
  vocabulary: string[];
}

export function analyse(texts: Record<Field, string>): Analysis {
  const analysis: Analysis = { fields: [], lengths: [], vocabulary: [] };
  for (const field of FIELDS) {
    const { terms, joined } = readTerms(texts[field]);
    // Only in prose does saying a word twice mean something.
    const words = field === 'description' ? terms : [...new Set(terms)];
    const all = [...words, ...joined];
    analysis.fields.push([...all, ...topicsOf(all)]);
    analysis.lengths.push(words.length);
    if (field !== 'parameters') analysis.vocabulary.push(...all);
  }
  return analysis;
}
