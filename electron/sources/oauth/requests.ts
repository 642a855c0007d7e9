import type { NovaError } from '../../../shared/errors.ts';
import { METHOD_PRESERVING } from '../../../shared/http.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { MiB, SECOND } from '../../../shared/limits.ts';
import { failure, unsent } from '../failures.ts';
import type { Outbound, OutboundRequest } from '../outbound.ts';
import type { Credentials, SourceRecord } from '../types.ts';
import { fieldsIn } from './answers.ts';

/** A source, and the means to reach its sign-in service. */
export interface SignInScene {
  source: SourceRecord;
  outbound: Outbound;
  credentials: Credentials;
}

export interface ServiceAnswer {
  status: number;
  text: string;
  fields: JsonObject;
}

const REQUEST_MS = 20 * SECOND;

export function refusal(message: string, said?: string, detail = {}): NovaError {
  return failure('upstream_error', message, { ...detail, may_have_run: false, upstream_message: said });
}

/** One request through the address guard. A body holds credentials, so it follows no redirect out of its origin. */
export async function ask(
  { source, outbound }: SignInScene,
  request: Pick<OutboundRequest, 'url' | 'headers' | 'body'>,
): Promise<ServiceAnswer> {
  const { status, body } = await outbound
    .send({
      ...request,
      method: 'GET',
      ...(request.body !== undefined && { method: 'POST', follow: METHOD_PRESERVING, staysInOrigin: true }),
      headers: { accept: 'application/json', ...request.headers },
      allowPrivateNetwork: source.allowPrivateNetwork,
      timeoutMs: REQUEST_MS,
      maxBytes: MiB,
    })
    .catch((error: unknown) => {
      throw unsent(error);
    });
  const text = body.toString().trim();
  return { status, text, fields: fieldsIn(text) };
}

export function quoteOf({ status, text }: ServiceAnswer): string {
  return `HTTP ${status} ${text}`.trim();
}
