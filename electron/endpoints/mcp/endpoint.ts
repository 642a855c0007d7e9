import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Gateway } from '../../gateway/gateway.ts';
import type { Endpoint } from '../http.ts';
import { admit } from './challenges.ts';
import { MCP_PATH, SSE_MESSAGES_PATH, SSE_PATH } from './paths.ts';
import type { Router } from './router.ts';

/** What assistants connect to. The MCP SDK is loaded when the first of them does. */
export function createMcpEndpoint(gateway: Gateway): Endpoint {
  let router: Promise<Router> | undefined;
  return {
    serves: (pathname) => pathname === MCP_PATH || pathname === SSE_PATH || pathname === SSE_MESSAGES_PATH,
    async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
      if (!admit(gateway, request, response)) return;
      router ??= import('./router.ts').then(({ Router }) => Router.start(gateway));
      await (await router).handle(request, response);
    },
    async close(): Promise<void> {
      (await router)?.close();
    },
  };
}
