import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { failure, timedOut } from '../failures.ts';
import type { Channel } from './channel.ts';

/** Errors that a server raises before any handler runs. */
const REJECTED_UNRUN = new Set<number>([
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.UnsupportedProtocolVersion,
]);

/** Turns whatever the SDK threw into its real cause. */
export function causeOf(error: unknown, channel: Channel, timeoutMs: number): NovaError {
  if (error instanceof NovaError) return error;
  if (error instanceof Error && error.cause instanceof NovaError) return error.cause;
  if (error instanceof ProtocolError) {
    return failure('upstream_error', `The server answered with error ${error.code}.`, {
      may_have_run: !REJECTED_UNRUN.has(error.code),
      upstream_code: error.code,
      upstream_message: error.message,
      ...(error.data !== undefined && { upstream_data: error.data }),
    });
  }
  const code = error instanceof SdkError ? error.code : undefined;
  if (code === SdkErrorCode.RequestTimeout) return timedOut(timeoutMs, true);
  if (code === SdkErrorCode.ConnectionClosed && channel.cause) return channel.cause;
  return failure('upstream_error', "The server's answer does not follow the MCP protocol.", {
    may_have_run: true,
    upstream_message: messageOf(error),
  });
}
