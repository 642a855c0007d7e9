import { isUtf8 } from 'node:buffer';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { NovaError } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import { STATUS_CODES } from '../../platform/node-http.ts';
import { failure } from '../failures.ts';
import type { OutboundResponse } from '../outbound.ts';
import { BINARY_TYPE } from './plan.ts';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|x-ndjson|javascript|x-www-form-urlencoded)$/;
/** A reset time above this is a Unix timestamp. A smaller one is a number of seconds to wait. */
const EPOCH_SECONDS = 1e9;

function header({ headers }: OutboundResponse, name: string): string {
  return [headers[name] ?? []].flat().join(', ');
}

function textOf(response: OutboundResponse): string {
  const charset = /charset="?([\w-]+)/i.exec(header(response, 'content-type'))?.[1];
  try {
    return new TextDecoder(charset).decode(response.body);
  } catch {
    // The call has already run, so an unknown charset falls back to UTF-8 instead of failing.
    return response.body.toString();
  }
}

export function statusLine(status: number): string {
  return `${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

function bodyBlock(response: OutboundResponse, uri: string): ContentBlock {
  const { status, body } = response;
  if (body.length === 0) {
    const location = header(response, 'location') || undefined;
    return { type: 'text', text: JSON.stringify({ status, status_text: STATUS_CODES[status], location }) };
  }
  const mimeType = header(response, 'content-type').replace(/;.*/, '').trim().toLowerCase() || BINARY_TYPE;
  if (TEXT_TYPE.test(mimeType)) return { type: 'text', text: textOf(response) };
  if (mimeType.startsWith('image/')) return { type: 'image', mimeType, data: body.toString('base64') };
  if (mimeType.startsWith('audio/')) return { type: 'audio', mimeType, data: body.toString('base64') };
  // Anything readable is returned as text, so that secrets in it are masked and it is marked as untrusted.
  if (mimeType !== 'application/pdf' && isUtf8(body) && !body.includes(0)) {
    return { type: 'text', text: body.toString() };
  }
  return { type: 'resource', resource: { uri, mimeType, blob: body.toString('base64') } };
}

export function succeeded({ status }: OutboundResponse): boolean {
  return status < 300 || status === 304;
}

/** `uri` names a binary body. It is not the request's URL, which may hold a key. */
export function toResult(response: OutboundResponse, uri: string): CallToolResult {
  const content = [bodyBlock(response, uri)];
  // Many APIs give the next page's cursor only in this header.
  const links = header(response, 'link');
  if (/rel="?next/.test(links)) content.push({ type: 'text', text: `Link: ${links}` });
  return { content };
}

function waitMs(response: OutboundResponse, now: number): number | undefined {
  const limited = response.status === 429 || header(response, 'x-ratelimit-remaining') === '0';
  const resets = limited ? ['ratelimit-reset', 'x-ratelimit-reset', 'x-rate-limit-reset'] : [];
  const stated = ['retry-after', ...resets].map((name) => header(response, name)).find(Boolean);
  if (!stated) return undefined;
  const seconds = Number(stated);
  const theirNow = Date.parse(header(response, 'date')) || now;
  const until = Number.isNaN(seconds) ? Date.parse(stated) : seconds * SECOND;
  const wait = seconds < EPOCH_SECONDS ? until : until - theirNow;
  return Number.isFinite(wait) ? Math.max(Math.round(wait), 0) : undefined;
}

function adviceFor(status: number, wait: number | undefined, mayHaveRun: boolean): string {
  if (status === 301) return "It has moved. Ask the person to update the API's base URL in Nova.";
  const pause = wait === undefined ? status === 429 && 'a little' : `${Math.ceil(wait / SECOND)} s`;
  const advice = [
    pause && `Wait ${pause} before trying again.`,
    mayHaveRun && 'The request may have been carried out, so check before repeating a change.',
  ];
  return advice.filter(Boolean).join(' ') || 'Its own explanation, if it gave one, is in upstream_message.';
}

export function toFailure(apiName: string, response: OutboundResponse, now: number): NovaError {
  const { status } = response;
  // A 4xx means that the API refused the request, unless a redirect shows that an earlier one was handled.
  const mayHaveRun = status < 400 || status >= 500 || response.redirected;
  const wait = waitMs(response, now);
  const detail = {
    may_have_run: mayHaveRun,
    upstream_status: status,
    upstream_message: textOf(response),
    ...(wait !== undefined && { retry_after_ms: wait }),
  };
  if (status === 401) {
    const message = `${apiName} did not accept Nova's credentials. Ask the person to sign in again, or to replace its secret, in Nova.`;
    return failure('upstream_auth_required', message, detail);
  }
  const message = `${apiName} answered ${statusLine(status)}. ${adviceFor(status, wait, mayHaveRun)}`;
  return failure('upstream_error', message, detail);
}
