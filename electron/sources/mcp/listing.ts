import { isSpecType, METHOD_NOT_FOUND, type ServerCapabilities } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import { nestsTooDeep, sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { KiB, limits, MiB, MINUTE } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import { takeTurn } from '../../platform/turns.ts';
import { failure } from '../failures.ts';
import type { Listing } from '../types.ts';
import { readTools } from './tool-definitions.ts';

interface ListedServer {
  about: string;
  capabilities: ServerCapabilities;
  mirrorsArguments: boolean;
  clock: Clock;
  ask(method: string, params?: JsonObject): Promise<JsonObject>;
}

/** Each list, with the most that it may hold. All but the tools are sent to an assistant whole. */
const LISTS = {
  tools: { method: 'tools/list', items: limits.operationsPerWorkspace / 2, bytes: 64 * MiB },
  resources: { method: 'resources/list', items: 20_000, bytes: 16 * MiB },
  resourceTemplates: { method: 'resources/templates/list', items: 1000, bytes: 4 * MiB },
  prompts: { method: 'prompts/list', items: 5000, bytes: 4 * MiB },
};
type ListName = keyof typeof LISTS;
export const LIST_METHODS = Object.values(LISTS).map(({ method }) => method);

/** They are stored with every listing. */
const CAPABILITIES_BYTES = 256 * KiB;
const MOST_PAGES = 5000;
const LONGEST_MS = 2 * MINUTE;

async function allPages(server: ListedServer, name: ListName): Promise<unknown[]> {
  const { method, ...most } = LISTS[name];
  const refuse = (problem: string): NovaError =>
    failure('upstream_error', `The server's answer to ${method} ${problem}.`, { may_have_run: false });
  const tooLong = (limit: string): NovaError => refuse(`is too long, or never ends: the limit is ${limit}`);
  const startedAt = server.clock.now();
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let count = 0;
  let bytes = 0;
  for (let params: JsonObject | undefined; ;) {
    const { [name]: items = [], nextCursor: cursor } = await server.ask(method, params);
    if (!Array.isArray(items) && items !== null) throw refuse('holds no list');
    pages.push(items ?? []);
    count += items?.length ?? 0;
    bytes += sizeInMemory([items, cursor]);
    if (count > most.items) throw tooLong(`${most.items.toLocaleString('en')} items`);
    if (bytes > most.bytes) throw tooLong(`${most.bytes / MiB} MiB`);
    if (typeof cursor !== 'string' || cursor === '' || cursors.has(cursor)) return pages.flat();
    if (pages.length >= MOST_PAGES) throw tooLong(`${MOST_PAGES.toLocaleString('en')} pages`);
    if (server.clock.now() - startedAt > LONGEST_MS) throw tooLong(`${LONGEST_MS / MINUTE} minutes`);
    cursors.add(cursor);
    params = { cursor };
  }
}

/** Reads everything that a server offers. An error in its resources or prompts does not hide its tools. */
export async function readListing(server: ListedServer): Promise<Listing> {
  const { about, capabilities } = server;
  if (sizeInMemory(capabilities) > CAPABILITIES_BYTES) {
    const message = `The server's description of what it can do is larger than ${CAPABILITIES_BYTES / KiB} KiB.`;
    throw failure('upstream_error', message, { may_have_run: false });
  }
  const skipped: Listing['withheld'] = [];

  async function extras<Item>(
    offered: unknown,
    name: ListName,
    isItem: (item: unknown) => item is Item,
  ): Promise<Item[]> {
    if (!offered) return [];
    try {
      const items = await allPages(server, name);
      await takeTurn(server);
      return items.filter((item) => !nestsTooDeep(item)).filter(isItem);
    } catch (error) {
      if (!(error instanceof NovaError) || error.code === 'upstream_unavailable') throw error;
      if (error.detail.upstream_code !== METHOD_NOT_FOUND)
        skipped.push({ name: LISTS[name].method, reason: error.message });
      return [];
    }
  }

  const [tools, resources, resourceTemplates, prompts] = await Promise.all([
    allPages(server, 'tools').catch((error: unknown) => {
      // Some servers have tools without declaring them, so all are asked.
      if (!capabilities.tools && error instanceof NovaError && error.code === 'upstream_error') return [];
      throw error;
    }),
    extras(capabilities.resources, 'resources', isSpecType.Resource),
    extras(capabilities.resources, 'resourceTemplates', isSpecType.ResourceTemplate),
    extras(capabilities.prompts, 'prompts', isSpecType.Prompt),
  ]);
  const { operations, withheld } = await readTools(tools, server.mirrorsArguments);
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
