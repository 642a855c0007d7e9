import type { CallToolResult } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { lifetimes } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { HttpBinding } from '../../store/source-records.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import type { Outbound, OutboundResponse } from '../outbound.ts';
import type { ApiRecord, Caller, Credentials, OperationDefinition } from '../types.ts';
import { accessTo } from './access.ts';
import { buildRequest, requestProblems, type Problem } from './request.ts';
import { succeeded, toFailure, toResult } from './response.ts';
import { RouteTable, type HttpRoute } from './route.ts';
import { percentEncode } from './styles.ts';

interface Dependencies {
  clock: Clock;
  outbound: Pick<Outbound, 'send'>;
  credentials: Credentials;
  signIns: Pick<SignIns, 'accessToken'>;
  /** Every operation of a source, blocked or not; the same array until its catalogue changes. */
  routesOf(sourceId: string): readonly HttpRoute[];
}

interface ApiCall {
  definition: OperationDefinition;
  arguments: JsonObject;
  readOnly: boolean;
}

function bindingOf({ name, http }: OperationDefinition): HttpBinding {
  if (!http) throw new Error(`${name} is not an operation of an API.`);
  return http;
}

function wasCutOff(error: unknown): boolean {
  return (
    error instanceof NovaError && error.code === 'upstream_unavailable' && error.detail.may_have_run === true
  );
}

/** Turns a call into an HTTP request, and the response into a tool result. */
export class ApiCaller {
  readonly #using: Dependencies;
  readonly #tables = new WeakMap<readonly HttpRoute[], RouteTable>();

  constructor(dependencies: Dependencies) {
    this.#using = dependencies;
  }

  /** Why these arguments cannot be sent although they fit the schema. */
  problems(api: ApiRecord, definition: OperationDefinition, args: JsonObject): Problem[] {
    const routes = this.#using.routesOf(api.id);
    const table = this.#tables.get(routes) ?? new RouteTable(routes);
    this.#tables.set(routes, table);
    return requestProblems(bindingOf(definition), args, table);
  }

  async call(api: ApiRecord, call: ApiCall, { signal }: Pick<Caller, 'signal'>): Promise<CallToolResult> {
    const problems = this.problems(api, call.definition, call.arguments);
    if (problems.length > 0) {
      const causes = problems.map(({ path, message }) => `${path} ${message}`).join('; ');
      throw new NovaError('invalid_arguments', `Nothing was sent: ${causes}.`, {
        problems,
        input_schema: call.definition.inputSchema,
        may_have_run: false,
      });
    }
    const response = await this.#sendSignedIn(api, call, signal).catch((error: unknown) => {
      // A kept-alive socket may close just as it is reused. Only a read can safely go again.
      if (call.readOnly && wasCutOff(error)) return this.#sendSignedIn(api, call, signal);
      throw error;
    });
    if (!succeeded(response)) throw toFailure(api.name, response, this.#using.clock.now());
    return toResult(response, `nova://api/${api.name}/${percentEncode(call.definition.name)}`);
  }

  async #sendSignedIn(api: ApiRecord, call: ApiCall, signal: AbortSignal): Promise<OutboundResponse> {
    if (api.auth.type !== 'oauth') return this.#send(api, call, signal);
    const { signIns } = this.#using;
    const token = await signIns.accessToken(api, {});
    const response = await this.#send(api, call, signal, token);
    const repeatable = response.status === 401 && (call.readOnly || !response.redirected);
    if (!repeatable) return response;
    return this.#send(api, call, signal, await signIns.accessToken(api, { rejected: token }));
  }

  async #send(api: ApiRecord, call: ApiCall, signal: AbortSignal, token?: string): Promise<OutboundResponse> {
    const access = accessTo(api, this.#using.credentials, token);
    const request = await buildRequest(bindingOf(call.definition), call.arguments, access);
    return this.#using.outbound.send({
      ...request,
      credentialParameter: api.auth.type === 'query' ? api.auth.name : undefined,
      allowPrivateNetwork: api.allowPrivateNetwork,
      timeoutMs: api.requestTimeoutMs ?? lifetimes.upstreamRequest,
      signal,
    });
  }
}
