import { SearchIndex } from '../../store/search-index.ts';
import { analyse } from './analysis.ts';
import { Corpus, type Indexed, type Segment } from './corpus.ts';
import { QUERY_CHARS } from './query.ts';
import { rank } from './ranking.ts';
import { termsOf } from './words.ts';

export interface Article {
  key: string;
  title: string;
  markdown: string;
}

export interface HelpHit {
  key: string;
  title: string;
  excerpt: string;
}

interface Section extends Indexed {
  article: Article;
  text: string;
}

const EXCERPT_CHARS = 700;

/** Ranks the manual's sections as operations are ranked, in an index that lives in memory. */
export class HelpSearch {
  readonly #sections: Corpus<Section>;

  constructor(articles: Iterable<Article>) {
    this.#sections = indexSections(articles);
  }

  find(query: string, limit: number): HelpHit[] {
    const asked = query.slice(0, QUERY_CHARS);
    const ranked = rank(this.#sections, asked, { limit: Infinity, allows: () => true });
    return ranked
      .filter((section, at) => ranked.findIndex(({ article }) => article === section.article) === at)
      .slice(0, limit)
      .map(({ article: { key, title }, text }) => ({ key, title, excerpt: excerptOf(text, asked) }));
  }
}

function indexSections(articles: Iterable<Article>): Corpus<Section> {
  const index = new SearchIndex();
  const segment: Segment<Section> = { id: index.begin('help'), entries: [], vocabulary: [] };
  for (const article of articles) {
    for (const text of article.markdown.split(/^(?=#{2,} )/m)) {
      const name = text.split('\n', 1).join();
      const texts = { name, title: article.title, description: text, parameters: '', source: article.key };
      const { fields, lengths, vocabulary } = analyse(texts);
      index.add(segment.id, segment.entries.length, [fields]);
      segment.entries.push({ sourceId: article.key, name, article, text, lengths });
      segment.vocabulary.push(...vocabulary);
    }
  }
  return new Corpus(index, [segment]);
}

/** Whole lines, from the paragraph or table row that shares the most terms with the query. */
function excerptOf(section: string, query: string): string {
  if (section.length <= EXCERPT_CHARS) return section.trim();
  const asked = new Set(termsOf(query));
  const passages = section.split(/(?<=\n)(?=[\n|]|- )/);
  const shared = passages.map((passage) => new Set(termsOf(passage)).intersection(asked).size);
  const rest = passages.slice(shared.indexOf(Math.max(...shared))).join('');
  const end = rest.indexOf('\n', EXCERPT_CHARS);
  return (end === -1 ? rest : rest.slice(0, end)).trim();
}
