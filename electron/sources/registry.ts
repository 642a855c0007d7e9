import { z } from 'zod';
import type { RegistryServer } from '../../shared/contract/registry.ts';
import type { Page, Paging } from '../../shared/contract/route.ts';
import { messageOf, NovaError } from '../../shared/errors.ts';
import { parseIfJson } from '../../shared/json-text.ts';
import { limits, MiB, SECOND } from '../../shared/limits.ts';
import { listOf, registryEntry } from '../../shared/servers/registry-entries.ts';
import type { Outbound } from './outbound.ts';

const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io';
const OFFICIAL_META = 'io.modelcontextprotocol.registry/official';
const USUAL_PAGE = 30;

const listed = z.object({
  server: registryEntry,
  _meta: z
    .object({ [OFFICIAL_META]: z.object({ status: z.string() }) })
    .optional()
    .catch(undefined),
});
const serverList = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).optional(),
});

function unavailable(cause: string): NovaError {
  return new NovaError('service_unavailable', `The MCP Registry could not be searched: ${cause}`);
}

/** `ownRegistry` is a URL to use instead of the official registry. It may be on a private network. */
export async function searchRegistry(
  outbound: Outbound,
  { query, limit = USUAL_PAGE, cursor }: Paging & { query: string },
  ownRegistry?: string,
): Promise<Page<RegistryServer>> {
  const url = new URL(`${(ownRegistry ?? OFFICIAL_REGISTRY).replace(/\/$/, '')}/v0.1/servers`);
  url.search = new URLSearchParams({
    // The registry searches within names, which have hyphens where people type spaces.
    search: query.trim().replaceAll(/\s+/g, '-'),
    version: 'latest',
    limit: String(Math.min(limit, limits.pageRows)),
    ...(cursor && { cursor }),
  }).toString();
  const { status, body } = await outbound
    .send({
      url,
      method: 'GET',
      headers: { accept: 'application/json' },
      allowPrivateNetwork: ownRegistry !== undefined,
      timeoutMs: 20 * SECOND,
      maxBytes: 8 * MiB,
    })
    .catch((error: unknown) => Promise.reject(unavailable(messageOf(error))));
  if (status !== 200) throw unavailable(`it answered with HTTP ${status}. Try again later.`);
  const list = serverList.safeParse(parseIfJson(body.toString())).data;
  if (!list) throw unavailable('its answer was not a list of servers.');
  const { servers, metadata } = list;
  const nextCursor = metadata?.nextCursor || null;
  // Moderators mark spam and malware as deleted.
  const offered = listOf(listed)
    .parse(servers)
    .filter(({ _meta }) => _meta?.[OFFICIAL_META].status !== 'deleted');
  return {
    object: 'list',
    data: offered.map(({ server }) => server),
    hasMore: nextCursor !== null,
    nextCursor,
  };
}
