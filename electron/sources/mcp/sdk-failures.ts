import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { failure, timedOut } from '../failures.ts';
import type { ServerChannel } from './transports/channel.ts';

/** Errors that a server raises before any handler runs. */
const NOT_RUN_CODES = new Set<number>([
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.UnsupportedProtocolVersion,
]);

/** Converts an error from the SDK into a `NovaError` that names the underlying cause. */
export function causeOf(error: unknown, channel: ServerChannel, timeoutMs: number): NovaError {
  if (error instanceof NovaError) return error;
  if (error instanceof Error && error.cause instanceof NovaError) return error.cause;
  if (error instanceof ProtocolError) {
    return failure('upstream_error', `The server answered with error ${error.code}.`, {
      may_have_run: !NOT_RUN_CODES.has(error.code),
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
