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

/** The limit on a quote. It is generous because masking comes later, and cannot recognise a secret cut in half. */
const QUOTE_CHARS = 64 * KiB;

export function failure(code: FailureCode, message: string, detail: FailureDetail): NovaError {
  const { upstream_message: said, ...rest } = detail;
  return new NovaError(
    code,
    message,
    said ? { ...rest, upstream_message: said.slice(0, QUOTE_CHARS) } : rest,
  );
}

/**
 * A failure that is safe to retry, because the call provably did not run or only reads. A source never retries the
 * call itself. The gate does, after checking it again.
 */
export class TryAgain extends NovaError {
  constructor({ message, detail }: Pick<NovaError, 'message' | 'detail'>) {
    super('upstream_unavailable', message, detail);
  }
}

export function tokenRejected(): TryAgain {
  const message = "The server no longer accepts Nova's token, which Nova will renew. Call again.";
  return new TryAgain({ message, detail: { may_have_run: false } });
}

export function cancelled(mayHaveRun: boolean): NovaError {
  return failure('call_cancelled', 'The call was cancelled.', { may_have_run: mayHaveRun });
}

/** Waits for `work` on behalf of an unsent call. Cancelling rejects at once, but does not stop the work. */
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

export function connectionClosed(mayHaveRun: boolean): NovaError {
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

/** Copies an error with a different `may_have_run`. */
export function withMayHaveRun(error: NovaError, mayHaveRun: boolean): NovaError {
  return new NovaError(error.code, error.message, { ...error.detail, may_have_run: mayHaveRun });
}

/** Converts any error into a failure that says the request was not sent. */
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
