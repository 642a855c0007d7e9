import type { Server } from '@modelcontextprotocol/server';

/**
 * Makes a server speak one revision without a handshake. The SDK does this only for the servers that it builds
 * itself, one for each request, and building one costs more than the call. So Nova writes to a field that the SDK
 * does not publish. Its test fails if the SDK stops honouring it.
 */
export function fixProtocolVersion(server: Server, revision: string): void {
  Object.assign(server, { _negotiatedProtocolVersion: revision });
}
