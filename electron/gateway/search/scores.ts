import type { Corpus, Indexed } from './corpus.ts';
import type { Concept, Query } from './query.ts';

/** Each holds one number for every document. */
export interface Scores {
  relevance: Float32Array;
  /** How plainly the document is about what the query is about, whatever the rarity of the words. */
  evidence: Float32Array;
  /** How many of the query's subjects it holds. */
  subjects: Uint8Array;
}

/** What a concept's second and later forms in one document still count for. */
const FURTHER_FORMS = 0.4;
const PHRASE_BONUS = 0.3;
const HEADING_BONUS = 0.3;
const TOPIC_EVIDENCE = 0.4;

/** BM25F over concepts, with a bonus for phrases and for a name or title that the query covers. */
export function score(corpus: Corpus<Indexed>, query: Query): Scores {
  const size = corpus.entries.length;
  const scores: Scores = {
    relevance: new Float32Array(size),
    evidence: new Float32Array(size),
    subjects: new Uint8Array(size),
  };
  const topical = new Float32Array(size);
  const matcher = new ConceptMatcher(corpus);
  for (const concept of query.concepts) {
    matcher.match(concept, (document, relevance, strength) => {
      add(scores.relevance, document, relevance);
      if (concept.kind === 'topic') add(topical, document, TOPIC_EVIDENCE * strength);
      if (concept.kind !== 'subject') return;
      add(scores.evidence, document, strength);
      add(scores.subjects, document, 1);
    });
  }
  // A topic mostly repeats what a word has shown already, so the two do not add up.
  topical.forEach((evidence, document) => raise(scores.evidence, document, evidence));
  favourCoveredHeadings(scores, corpus, query);
  favourPhrases(scores.relevance, corpus, query);
  return scores;
}

/** Merges the postings of a concept's forms, in buffers that serve one concept after another. */
class ConceptMatcher {
  readonly #corpus: Corpus<Indexed>;
  readonly #relevance: Float32Array;
  readonly #strength: Float32Array;

  constructor(corpus: Corpus<Indexed>) {
    this.#corpus = corpus;
    this.#relevance = new Float32Array(corpus.entries.length);
    this.#strength = new Float32Array(corpus.entries.length);
  }

  match(concept: Concept, visit: (document: number, relevance: number, strength: number) => void): void {
    const [relevance, strength] = [this.#relevance, this.#strength];
    const matched: number[] = [];
    for (const [form, fit] of concept.forms) {
      const { documents, strengths } = this.#corpus.postings(form);
      // A rare synonym must not outweigh the common word that was asked for.
      const rarity = Math.min(this.#corpus.rarity(concept.term), this.#corpus.rarity(form));
      documents.forEach((document, at) => {
        const held = fit * (strengths[at] ?? 0);
        const [before, now] = [relevance[document] ?? 0, concept.weight * rarity * held];
        if (strength[document] === 0) matched.push(document);
        relevance[document] = Math.max(before, now) + FURTHER_FORMS * Math.min(before, now);
        raise(strength, document, held);
      });
    }
    for (const document of matched) {
      visit(document, relevance[document] ?? 0, strength[document] ?? 0);
      relevance[document] = strength[document] = 0;
    }
  }
}

/** For "create an issue", `create_issue` beats `create_issue_comment`. */
function favourCoveredHeadings({ relevance, evidence }: Scores, corpus: Corpus<Indexed>, query: Query): void {
  const fits = new Map<string, number>();
  for (const { forms } of query.concepts.filter(({ kind }) => kind !== 'topic')) {
    for (const [form, fit] of forms) fits.set(form, Math.max(fit, fits.get(form) ?? 0));
  }
  corpus.headingCoverage(fits).forEach((share, document) => {
    if (share > 0) add(relevance, document, (relevance[document] ?? 0) * HEADING_BONUS * share ** 3);
    // A tool named just `search` answers "search for otters", though it knows nothing of otters.
    if (share > 0.99) raise(evidence, document, 1);
  });
}

function favourPhrases(relevance: Float32Array, corpus: Corpus<Indexed>, query: Query): void {
  for (const [first, second] of query.phrases) {
    const bonus = PHRASE_BONUS * Math.min(corpus.rarity(first), corpus.rarity(second));
    for (const [document, inHeading] of corpus.withPhrase(first, second)) {
      add(relevance, document, inHeading ? 2 * bonus : bonus);
    }
  }
}

function add(numbers: Float32Array | Uint8Array, at: number, amount: number): void {
  numbers[at] = (numbers[at] ?? 0) + amount;
}

function raise(numbers: Float32Array, at: number, floor: number): void {
  numbers[at] = Math.max(numbers[at] ?? 0, floor);
}
