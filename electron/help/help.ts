import { readdirSync, readFileSync } from 'node:fs';
import { NovaError } from '../../shared/errors.ts';
import type { Corpus } from '../search/corpus.ts';
import { findPages, indexSections, type HelpArticle, type HelpHit, type HelpSection } from './help-search.ts';

/** Nova's manual: the pages under docs/, read when they are first asked for. */
export class Help {
  readonly #docsDir: URL;
  #articles: Map<string, HelpArticle> | undefined;
  #sections: Promise<Corpus<HelpSection>> | undefined;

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

  article(key: string): HelpArticle {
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

  /** The best-matching pages, each with its most relevant passage. */
  async search(query: string, limit: number): Promise<HelpHit[]> {
    this.#sections ??= indexSections(this.#read().values());
    return findPages(await this.#sections, query, limit);
  }

  #read(): Map<string, HelpArticle> {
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

function paragraphsOf(markdown: string): string[] {
  return markdown.trim().split(/\n{2,}/);
}
