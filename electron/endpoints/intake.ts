import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf, NovaError } from '../../shared/errors.ts';
import { assertParsable, sizeInMemory } from '../../shared/json.ts';
import { limits, MiB, SECOND } from '../../shared/limits.ts';
import { Allowance, type Claim } from '../platform/allowance.ts';
import { Chunks } from '../platform/chunks.ts';
import { takeTurn } from '../platform/turns.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

const openRequests = new Allowance(
  { count: limits.openRequests, bytes: limits.heldBytes },
  () =>
    new NovaError(
      'rate_limited',
      `This connection has too many requests open (the limit is ${limits.openRequests.toLocaleString('en')}, or ${limits.heldBytes / MiB} MiB together). Wait for some to finish.`,
      { retry_after_ms: SECOND },
    ),
);

/** Takes in one request, within its sender's share of memory and of the main thread. */
export class Intake {
  readonly #sender: string;
  readonly #request: IncomingMessage;
  readonly #claim: Claim;
  #bytes = 0;

  /** Throws if the sender has too many requests open. This one counts until its response closes. */
  constructor(sender: string, response: ServerResponse) {
    this.#sender = sender;
    this.#request = response.req;
    this.#claim = openRequests.claim(sender);
    if (response.closed) this.#claim.release();
    else response.once('close', this.#claim.release);
  }

  /** Resolves in the sender's turn. */
  turn(): Promise<void> {
    return takeTurn(this.#sender);
  }

  /** Counts the request once more, until released. For one whose work goes on after its response. */
  keep(): Claim {
    return openRequests.claim(this.#sender, this.#bytes);
  }

  async text(maxBytes: number): Promise<string> {
    const body = await this.#body(maxBytes);
    await this.turn();
    return body.take().toString();
  }

  /** Undefined for an empty body. */
  async json(maxBytes: number = limits.requestBytes): Promise<unknown> {
    const body = await this.#body(maxBytes);
    if (body.bytes === 0) return undefined;
    await this.turn();
    const value = parse(body.take());
    this.#growTo(sizeInMemory(value));
    return value;
  }

  #growTo(bytes: number): void {
    if (bytes <= this.#bytes) return;
    this.#claim.grow(bytes - this.#bytes);
    this.#bytes = bytes;
  }

  #body(maxBytes: number): Promise<Chunks> {
    const request = this.#request;
    const chunks = new Chunks();
    const { promise, resolve, reject } = Promise.withResolvers<Chunks>();
    const expect = (bytes: number): void => {
      try {
        if (bytes > maxBytes) throw tooLarge(maxBytes);
        this.#growTo(bytes);
      } catch (refusal) {
        // The rest is read and dropped, so that a client that is still sending gets the answer, not a reset.
        request.removeAllListeners('data').resume();
        chunks.take();
        reject(refusal);
      }
    };
    request.on('data', (chunk: Buffer) => {
      chunks.add(chunk);
      expect(chunks.bytes);
    });
    request.on('end', () => resolve(chunks));
    request.on('error', () =>
      reject(new NovaError('call_cancelled', 'The request ended before its body did.')),
    );
    expect(Number(request.headers['content-length'] ?? 0));
    return promise;
  }
}

function tooLarge(maxBytes: number): NovaError {
  const message = `The request is larger than the limit of ${maxBytes / MiB} MiB. Send less at once.`;
  return new NovaError('payload_too_large', message);
}

function parse(body: Buffer): unknown {
  try {
    const text = utf8.decode(body);
    assertParsable(text);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof NovaError) throw error;
    // V8 quotes the text around a fault, which may be a secret.
    const place = /at position \d+.*$/.exec(messageOf(error))?.[0];
    throw new NovaError(
      'invalid_request_error',
      `The body is not valid JSON in UTF-8${place ? ` ${place}` : ''}.`,
    );
  }
}
