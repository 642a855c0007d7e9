import { readdirSync, readFileSync } from 'node:fs';
import { NovaError } from '../../shared/errors.ts';
import { SearchIndex } from '../store/search-index.ts';
import { analyse } from './search/analysis.ts';
import { Corpus, type Indexed, type Segment } from './search/corpus.ts';
import { rank } from './search/ranking.ts';
import { termsOf } from './search/words.ts';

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
const QUERY_CHARS = 2000;

/** Nova's manual: the pages under docs/, read when they are first asked for. */
export class Help {
  readonly #docsDir: URL;
  #articles: Map<string, Article> | undefined;
  #sections: Corpus<Section> | undefined;

  constructor(docsDir: URL) {
    this.#docsDir = new URL(docsDir.href.replace(/\/?$/, '/'));
  }

  list(): { key: string; title: string; summary: string }[] {
    return [...this.#read().values()].map(({ key, title, markdown }) => ({
      key,
      title,
      summary: paragraphsOf(markdown)[1]?.replaceAll('\n', ' ') ?? '',
    }));
  }

  article(key: string): Article {
    const article = this.#read().get(key.replace(/^nova:\/\/help\/|\.md(#.*)?$/g, ''));
    if (article) return article;
    throw new NovaError(
      'article_not_found',
      'The manual has no such page. Use a key that search_help gives.',
      {
        keys: [...this.#read().keys()],
      },
    );
  }

  /** The best pages, each with the passage that answers best. */
  async search(query: string, limit: number): Promise<HelpHit[]> {
    const asked = query.slice(0, QUERY_CHARS);
    const sections = (this.#sections ??= indexSections(this.#read().values()));
    const ranked = rank(sections, asked, { limit: Infinity, allows: () => true });
    return ranked
      .filter((section, at) => ranked.findIndex(({ article }) => article === section.article) === at)
      .slice(0, limit)
      .map(({ article: { key, title }, text }) => ({ key, title, excerpt: excerptOf(text, asked) }));
  }

  #read(): Map<string, Article> {
    return (this.#articles ??= new Map(
      readdirSync(this.#docsDir)
        .filter((file) => file.endsWith('.md'))
        .sort()
        .map((file) => {
          const key = file.slice(0, -'.md'.length);
          const markdown = readFileSync(new URL(file, this.#docsDir), 'utf8').replaceAll('\r\n', '\n');
          return [key, { key, title: /^# (.+)/m.exec(markdown)?.[1] ?? key, markdown }];
        }),
    ));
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

function paragraphsOf(markdown: string): string[] {
  return markdown.trim().split(/\n{2,}/);
}
