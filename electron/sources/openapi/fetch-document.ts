import { NovaError } from '../../../shared/errors.ts';
import { limits, MINUTE } from '../../../shared/limits.ts';
import type { Outbound } from '../outbound.ts';
import type { Access } from './access.ts';
import { statusLine, succeeded } from './response.ts';
import { joinPairs } from './styles.ts';

interface DocumentRequest {
  documentUrl: string;
  allowPrivateNetwork: boolean;
  /** Used only if the API itself serves the document. */
  access?: Access;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 5 * MINUTE;

export async function fetchDocument(
  outbound: Outbound,
  { documentUrl, access, ...options }: DocumentRequest,
): Promise<Buffer> {
  const url = new URL(documentUrl);
  const own = access && new URL(access.baseUrl).origin === url.origin ? access : undefined;
  if (own?.query.length) url.search = [url.search, joinPairs(own.query)].filter(Boolean).join('&');
  const response = await outbound.send({
    ...options,
    url,
    method: 'GET',
    headers: {
      ...Object.fromEntries(own?.headers ?? []),
      accept: 'application/json, application/yaml, */*;q=0.8',
    },
    timeoutMs: TIMEOUT_MS,
    maxBytes: limits.documentBytes,
  });
  if (succeeded(response)) return response.body;
  throw new NovaError(
    'service_unavailable',
    `The document could not be fetched: ${url.host} answered ${statusLine(response.status)}.`,
  );
}
