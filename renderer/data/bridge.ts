import type { InputOf, OutputOf, RouteName } from '../../shared/contract/routes.ts';
import { NovaError, type ErrorCode } from '../../shared/errors.ts';
import type { IpcRequests, NovaBridge } from '../../shared/contract/ipc.ts';

declare global {
  interface Window {
    nova: NovaBridge;
  }
}

export function isRefusal(error: unknown, code: ErrorCode): error is NovaError {
  return error instanceof NovaError && error.code === code;
}

export async function request<Channel extends keyof IpcRequests>(
  channel: Channel,
  ...args: Parameters<IpcRequests[Channel]>
): Promise<ReturnType<IpcRequests[Channel]>> {
  const reply = await window.nova.request(channel, ...args);
  if ('error' in reply) throw NovaError.fromBody(reply);
  return reply.value;
}

export function callRoute<Name extends RouteName>(
  name: Name,
  input: InputOf<Name>,
  workspaceId: string | null,
): Promise<OutputOf<Name>> {
  return request('route', { name, input, workspaceId }) as Promise<OutputOf<Name>>;
}
