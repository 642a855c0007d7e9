import type { InputOf, OutputOf, RouteName } from '../../shared/contract/routes.ts';
import type { ErrorBody, ErrorCode, ErrorDetail } from '../../shared/errors.ts';
import type { IpcRequests, NovaBridge } from '../../shared/ipc.ts';
import { humanize } from '../../shared/titles.ts';

declare global {
  interface Window {
    nova: NovaBridge;
  }
}

export const PRIVATE_NETWORK = 'It is on this computer or my private network';

/** Messages name fields as a script would; the window has labels for them. */
function inWindowWords(message: string): string {
  return message
    .replace(/^[a-z]\w*(?=: )/, humanize)
    .replaceAll('allowPrivateNetwork', `“${PRIVATE_NETWORK}” ticked`);
}

/** A refusal from the main process. Not a `NovaError`, whose module would bring zod into the prompt. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly detail: ErrorDetail;

  constructor({ error }: ErrorBody) {
    super(inWindowWords(error.message));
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
