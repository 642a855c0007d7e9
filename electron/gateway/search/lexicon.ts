import { SYNONYMS } from './vocabulary/synonyms.ts';
import { TOPICS } from './vocabulary/topics.ts';
import { TRANSLATIONS } from './vocabulary/translations.ts';
import { COMMON_ACTIONS, FILLERS, NOUN_VERBS } from './vocabulary/weak-words.ts';
import { termsOf } from './words.ts';

type Relation = ReadonlyMap<string, string[]>;

/** The vocabulary, in the stemmed form that the index uses. */
interface Lexicon {
  synonyms: Relation;
  translations: Relation;
  /** A topic is a term like any other, spelt so that no word can be mistaken for it. */
  topics: Relation;
  /** Not stemmed: "provide" is a filler, and "provider" is not. */
  fillers: ReadonlySet<string>;
  nounVerbs: ReadonlySet<string>;
  commonActions: ReadonlySet<string>;
}

let stemmed: Lexicon | undefined;

export function lexicon(): Lexicon {
  return (stemmed ??= {
    synonyms: relate(SYNONYMS, (group) => group),
    translations: relate(TRANSLATIONS, (group) => group),
    topics: relate(TOPICS, (group) => [`#${group[0]}${group[1]}`]),
    fillers: new Set(FILLERS.split(/\s+/)),
    nounVerbs: new Set(termsOf(NOUN_VERBS)),
    commonActions: new Set(termsOf(COMMON_ACTIONS)),
  });
}

export function topicsOf(terms: string[]): string[] {
  const { topics } = lexicon();
  return terms.flatMap((term) => topics.get(term) ?? []);
}

function relate(groups: string, relativesOf: (group: string[]) => string[]): Relation {
  const relation = new Map<string, string[]>();
  for (const text of groups.split(';')) {
    const group = [...new Set(termsOf(text))];
    for (const term of group) relation.set(term, [...(relation.get(term) ?? []), ...relativesOf(group)]);
  }
  return relation;
}
