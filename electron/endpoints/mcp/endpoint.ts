import type { Gateway } from '../../gateway/gateway.ts';
import { lazyEndpoint, type Endpoint } from '../http.ts';
import { MCP_PATH, SSE_MESSAGES_PATH, SSE_PATH } from './paths.ts';

/** What assistants connect to. The MCP SDK is loaded when the first of them does. */
export function createMcpEndpoint(gateway: Gateway): Endpoint {
  return lazyEndpoint(
    (pathname) => pathname === MCP_PATH || pathname === SSE_PATH || pathname === SSE_MESSAGES_PATH,
    async () => (await import('./router.ts')).Router.start(gateway),
  );
}
