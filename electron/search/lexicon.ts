import { SYNONYMS } from './vocabulary/synonyms.ts';
import { TRANSLATIONS } from './vocabulary/translations.ts';
import { COMMON_ACTIONS, FILLERS, NOUN_VERBS } from './vocabulary/weak-words.ts';
import { termsOf } from './words.ts';

type Relation = ReadonlyMap<string, string[]>;

/** The vocabulary, in the stemmed form that the index uses. */
interface Lexicon {
  synonyms: Relation;
  translations: Relation;
  /** Not stemmed: "provide" is a filler, and "provider" is not. */
  fillers: ReadonlySet<string>;
  nounVerbs: ReadonlySet<string>;
  commonActions: ReadonlySet<string>;
}

let stemmed: Lexicon | undefined;

export function lexicon(): Lexicon {
  return (stemmed ??= {
    synonyms: relate(SYNONYMS),
    translations: relate(TRANSLATIONS),
    fillers: new Set(FILLERS.split(/\s+/)),
    nounVerbs: new Set(termsOf(NOUN_VERBS)),
    commonActions: new Set(termsOf(COMMON_ACTIONS)),
  });
}

function relate(groups: string): Relation {
  const relation = new Map<string, string[]>();
  for (const text of groups.split(';')) {
    const group = [...new Set(termsOf(text))];
    for (const term of group) relation.set(term, [...(relation.get(term) ?? []), ...group]);
  }
  return relation;
}
