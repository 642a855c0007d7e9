import { messageOf, NovaError, type ErrorDetail } from '../../shared/errors.ts';
import { KiB, MiB, SECOND } from '../../shared/limits.ts';

type FailureCode =
  | 'upstream_unavailable'
  | 'upstream_auth_required'
  | 'upstream_error'
  | 'upstream_timeout'
  | 'call_cancelled';

interface FailureDetail extends ErrorDetail {
  /** False only when the request provably did not run. */
  may_have_run: boolean;
  /** The only place for text that came from the upstream, since it is masked and enveloped. */
  upstream_message?: string;
}

/** Longer than any secret that masking must still recognise, and short enough to pass around. */
const QUOTE_CHARS = 64 * KiB;

export function failure(code: FailureCode, message: string, detail: FailureDetail): NovaError {
  const { upstream_message: said, ...rest } = detail;
  return new NovaError(
    code,
    message,
    said ? { ...rest, upstream_message: said.slice(0, QUOTE_CHARS) } : rest,
  );
}

export function cancelled(mayHaveRun: boolean): NovaError {
  return failure('call_cancelled', 'The call was cancelled.', { may_have_run: mayHaveRun });
}

/** Stops waiting, though not the work, when a call that has yet to be sent is cancelled. */
export function unlessCancelled<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled(false));
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
  });
}

export function timedOut(timeoutMs: number, mayHaveRun: boolean): NovaError {
  return failure('upstream_timeout', `The server did not answer within ${timeoutMs / SECOND} s.`, {
    may_have_run: mayHaveRun,
  });
}

export function letGo(mayHaveRun: boolean): NovaError {
  const message = "Nova closed the connection, because it is stopping or the server's settings changed.";
  return failure('upstream_unavailable', message, { may_have_run: mayHaveRun });
}

export function tooLarge(maxBytes: number): NovaError {
  const limit = maxBytes >= MiB ? `${maxBytes / MiB} MiB` : `${maxBytes} bytes`;
  return failure(
    'upstream_error',
    `The answer is larger than the limit of ${limit}. Ask for less at a time.`,
    {
      may_have_run: true,
    },
  );
}

/** The same failure, where the context knows better whether the request ran. */
export function withMayHaveRun(error: NovaError, mayHaveRun: boolean): NovaError {
  return new NovaError(error.code, error.message, { ...error.detail, may_have_run: mayHaveRun });
}

/** Whatever stopped a request before it was sent. */
export function unsent(error: unknown): NovaError {
  return withMayHaveRun(
    error instanceof NovaError ? error : new NovaError('internal_error', messageOf(error)),
    false,
  );
}

const NETWORK_CAUSES: [code: RegExp, words: string][] = [
  [/^ECONNREFUSED$/, 'refused the connection. Check that the server is running'],
  [/^(ENOTFOUND|EAI_\w+)$/, 'could not be found. Check the address and the network'],
  [/^(ETIMEDOUT|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/, 'could not be reached. Check the network'],
  [/CERT|SIGNATURE/, 'has a certificate that this computer does not trust'],
  [/SSL|TLS|^EPROTO$/, 'could not set up a secure connection. Check that it serves HTTPS'],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, 'closed the connection before its answer was complete'],
  [/^UND_ERR_INVALID_ARG$/, 'was not contacted, because a header or secret has characters that HTTP forbids'],
];

export function networkFailure(host: string, error: Error, mayHaveRun: boolean): NovaError {
  if (error instanceof NovaError) return withMayHaveRun(error, mayHaveRun);
  const code = 'code' in error && typeof error.code === 'string' ? error.code : error.name;
  const known = NETWORK_CAUSES.find(([pattern]) => pattern.test(code))?.[1];
  return failure('upstream_unavailable', `${host} ${known ?? 'gave no usable answer'} (${code}).`, {
    may_have_run: mayHaveRun,
    upstream_message: known ? undefined : error.message,
  });
}
