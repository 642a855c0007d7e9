import { Corpus } from '../search/corpus.ts';
import { QUERY_CHARS } from '../search/query.ts';
import { rank } from '../search/ranking.ts';
import { buildIndexes, mergeIndexes, type IndexDocument, type IndexEntry } from '../search/term-index.ts';
import { termsOf } from '../search/words.ts';

export interface HelpArticle {
  key: string;
  title: string;
  markdown: string;
}

export interface HelpHit {
  key: string;
  title: string;
  excerpt: string;
}

export interface HelpSection extends IndexEntry {
  article: HelpArticle;
  text: string;
}

const EXCERPT_CHARS = 700;
/** These pages use all of Nova's words, and answer none of a user's questions. */
const FOR_CONTRIBUTORS = new Set(['architecture', 'contributing']);

export async function indexSections(articles: Iterable<HelpArticle>): Promise<Corpus<HelpSection>> {
  return new Corpus(await mergeIndexes(await buildIndexes(sectionsOf(articles))));
}

/** Ranks sections the way that operations are ranked, and returns each page once, with its best section. */
export function findPages(sections: Corpus<HelpSection>, query: string, limit: number): HelpHit[] {
  const asked = query.slice(0, QUERY_CHARS);
  const ranked = rank(sections, asked, { limit: Infinity, allows: () => true });
  const comesLast = ({ article: { key } }: HelpSection): number =>
    Number(FOR_CONTRIBUTORS.has(key) && !termsOf(key).some((term) => termsOf(asked).includes(term)));
  return ranked
    .filter((section, at) => ranked.findIndex(({ article }) => article === section.article) === at)
    .toSorted((a, b) => comesLast(a) - comesLast(b))
    .slice(0, limit)
    .map(({ article: { key, title }, text }) => ({ key, title, excerpt: excerptOf(text, asked) }));
}

function* sectionsOf(articles: Iterable<HelpArticle>): Generator<IndexDocument<HelpSection>> {
  for (const article of articles) {
    for (const text of article.markdown.split(/^(?=#{2,} )/m)) {
      const name = text.split('\n', 1).join();
      yield {
        entry: { sourceId: article.key, name, article, text },
        texts: { name, title: article.title, description: text, parameters: '', source: article.key },
      };
    }
  }
}

/** Whole lines, starting at the paragraph or table row that shares the most terms with the query. */
function excerptOf(section: string, query: string): string {
  if (section.length <= EXCERPT_CHARS) return section.trim();
  const asked = new Set(termsOf(query));
  const passages = section.split(/(?<=\n)(?=[\n|]|- )/);
  const shared = passages.map((passage) => new Set(termsOf(passage)).intersection(asked).size);
  const rest = passages.slice(shared.indexOf(Math.max(...shared))).join('');
  const end = rest.indexOf('\n', EXCERPT_CHARS);
  return (end === -1 ? rest : rest.slice(0, end)).trim();
}
