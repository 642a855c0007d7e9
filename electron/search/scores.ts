import type { Corpus } from './corpus.ts';
import type { ParsedQuery } from './query.ts';

/** Each array has one number for every document. */
interface Scores {
  relevance: Float32Array;
  /** How strongly the document matches the query's subjects. Unlike relevance, it ignores how rare they are. */
  evidence: Float32Array;
  /** How many of the query's subjects it contains. */
  subjects: Uint8Array;
}

/** When a document has several forms of one concept, the weaker ones count at this share. */
const FURTHER_FORMS = 0.4;
const PHRASE_BONUS = 0.3;
const HEADING_BONUS = 0.3;

/** BM25F over concepts, with a bonus for phrases and for a name or title that the query covers. */
export function score(corpus: Corpus<unknown>, query: ParsedQuery): Scores {
  const size = corpus.entries.length;
  const scores: Scores = {
    relevance: new Float32Array(size),
    evidence: new Float32Array(size),
    subjects: new Uint8Array(size),
  };
  scoreConcepts(scores, corpus, query);
  favourCoveredHeadings(scores, corpus, query);
  favourPhrases(scores.relevance, corpus, query);
  return scores;
}

/** Adds each concept's score to the documents that hold any of its forms. */
function scoreConcepts(scores: Scores, corpus: Corpus<unknown>, query: ParsedQuery): void {
  // These hold one concept's scores, and are cleared and reused for the next.
  const relevance = new Float32Array(corpus.entries.length);
  const strength = new Float32Array(corpus.entries.length);
  for (const concept of query.concepts) {
    const matched: number[] = [];
    for (const [form, fit] of concept.forms) {
      const { documents, strengths } = corpus.postings(form);
      // A rare synonym must not outweigh the common word that was asked for.
      const rarity = Math.min(corpus.rarity(concept.term), corpus.rarity(form));
      documents.forEach((document, at) => {
        const held = fit * (strengths[at] ?? 0);
        const [before, now] = [relevance[document] ?? 0, concept.weight * rarity * held];
        if (strength[document] === 0) matched.push(document);
        relevance[document] = Math.max(before, now) + FURTHER_FORMS * Math.min(before, now);
        raise(strength, document, held);
      });
    }
    for (const document of matched) {
      add(scores.relevance, document, relevance[document] ?? 0);
      if (concept.kind === 'subject') {
        add(scores.evidence, document, strength[document] ?? 0);
        add(scores.subjects, document, 1);
      }
      relevance[document] = strength[document] = 0;
    }
  }
}

/** For "create an issue", `create_issue` beats `create_issue_comment`. */
function favourCoveredHeadings(
  { relevance, evidence }: Scores,
  corpus: Corpus<unknown>,
  query: ParsedQuery,
): void {
  const fits = new Map<string, number>();
  for (const { forms } of query.concepts) {
    for (const [form, fit] of forms) fits.set(form, Math.max(fit, fits.get(form) ?? 0));
  }
  corpus.headingCoverage(fits).forEach((share, document) => {
    if (share > 0) add(relevance, document, (relevance[document] ?? 0) * HEADING_BONUS * share ** 3);
    // A tool named just `search` answers "search for otters", although it never mentions otters.
    if (share > 0.99) raise(evidence, document, 1);
  });
}

function favourPhrases(relevance: Float32Array, corpus: Corpus<unknown>, query: ParsedQuery): void {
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
