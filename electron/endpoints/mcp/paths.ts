export const SSE_MESSAGES_PATH = '/sse/messages';

/** Kept apart from the endpoint, so that routing a request does not load the SDK's server. */
export function isMcpPath(pathname: string): boolean {
  return pathname === '/mcp' || pathname === '/sse' || pathname === SSE_MESSAGES_PATH;
}
