import type { InputOf, OutputOf, RouteName } from '../../shared/contract/routes.ts';
import type { ErrorBody, ErrorCode, ErrorDetail } from '../../shared/errors.ts';
import type { IpcRequests, NovaBridge } from '../../shared/ipc.ts';

declare global {
  interface Window {
    nova: NovaBridge;
  }
}

/** A refusal from the main process. Not a `NovaError`, whose module would bring zod into the prompt. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly detail: ErrorDetail;

  constructor({ error }: ErrorBody) {
    super(error.message);
    this.code = error.code;
    this.detail = error.detail;
  }
}

export function isRefusal(error: unknown, code: ErrorCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

export async function request<Channel extends keyof IpcRequests>(
  channel: Channel,
  ...args: Parameters<IpcRequests[Channel]>
): Promise<ReturnType<IpcRequests[Channel]>> {
  const reply = await window.nova.request(channel, ...args);
  if ('error' in reply) throw new Refusal(reply);
  return reply.value;
}

export function callRoute<Name extends RouteName>(
  name: Name,
  input: InputOf<Name>,
  workspaceId: string | null,
): Promise<OutputOf<Name>> {
  return request('route', { name, input, workspaceId }) as Promise<OutputOf<Name>>;
}
