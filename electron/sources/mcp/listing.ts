import { isSpecType, METHOD_NOT_FOUND, type ServerCapabilities } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import { nestsTooDeep, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { failure } from '../failures.ts';
import type { Listing } from '../types.ts';
import { readTools } from './tool-definitions.ts';

interface Lister {
  about: string;
  capabilities: ServerCapabilities;
  mirrorsArguments: boolean;
  ask(method: string, params?: JsonObject): Promise<JsonObject>;
}

const MOST_PAGES = 5000;

async function allPages(lister: Lister, method: string, key: string): Promise<unknown[]> {
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let count = 0;
  for (let params: JsonObject | undefined; ;) {
    const { [key]: items = [], nextCursor: cursor } = await lister.ask(method, params);
    if (!Array.isArray(items) && items !== null) {
      throw failure('upstream_error', `The server's answer to ${method} holds no list.`, {
        may_have_run: false,
      });
    }
    pages.push(items ?? []);
    count += items?.length ?? 0;
    if (count > limits.operationsPerWorkspace || pages.length > MOST_PAGES) {
      throw failure('upstream_error', `The server's answer to ${method} is too long, or never ends.`, {
        may_have_run: false,
      });
    }
    if (typeof cursor !== 'string' || cursor === '' || cursors.has(cursor)) return pages.flat();
    cursors.add(cursor);
    params = { cursor };
  }
}

/** Reads everything that a server offers. An error in its resources or prompts does not hide its tools. */
export async function readListing(lister: Lister): Promise<Listing> {
  const { about, capabilities } = lister;
  const skipped: Listing['withheld'] = [];

  async function extras<Item>(
    offered: unknown,
    method: string,
    key: string,
    isItem: (item: unknown) => item is Item,
  ): Promise<Item[]> {
    if (!offered) return [];
    try {
      return (await allPages(lister, method, key)).filter((item) => !nestsTooDeep(item)).filter(isItem);
    } catch (error) {
      if (!(error instanceof NovaError) || error.code === 'upstream_unavailable') throw error;
      if (error.detail.upstream_code !== METHOD_NOT_FOUND)
        skipped.push({ name: method, reason: error.message });
      return [];
    }
  }

  const [tools, resources, resourceTemplates, prompts] = await Promise.all([
    allPages(lister, 'tools/list', 'tools').catch((error: unknown) => {
      // Some servers have tools without declaring them, so all are asked.
      if (!capabilities.tools && error instanceof NovaError && error.code === 'upstream_error') return [];
      throw error;
    }),
    extras(capabilities.resources, 'resources/list', 'resources', isSpecType.Resource),
    extras(
      capabilities.resources,
      'resources/templates/list',
      'resourceTemplates',
      isSpecType.ResourceTemplate,
    ),
    extras(capabilities.prompts, 'prompts/list', 'prompts', isSpecType.Prompt),
  ]);
  const { operations, withheld } = readTools(tools, lister.mirrorsArguments);
  return {
    about,
    capabilities,
    operations,
    resources,
    resourceTemplates,
    prompts,
    withheld: [...withheld, ...skipped],
  };
}
