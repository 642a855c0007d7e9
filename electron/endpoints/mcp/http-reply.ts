import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { JSONRPCMessage, JSONRPCResponse } from '@modelcontextprotocol/server';
import { sizeInMemory } from '../../../shared/json.ts';
import { KiB, SECOND } from '../../../shared/limits.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { isOver, whenFlushed, type Backlog, type ReportDelivery } from '../backlog.ts';
import { encodeJson } from '../http.ts';
import { sendChallenge, type Challenge } from './challenges.ts';
import type { Reply } from './channel.ts';
import { EventStream } from './event-stream.ts';
import { serialize, type Pieces } from './serialize.ts';

/** A stream fixes the status at 200, so refusals get this long to come first. No assistant times out so soon. */
const STREAM_AFTER_MS = SECOND;
const BATCHED_BYTES = 64 * KiB;

export interface ReplyOptions {
  clock: Clock;
  backlog: Backlog;
  /** How many requests came in a batch; undefined for a single one. */
  batchSize?: number;
  headers?: OutgoingHttpHeaders;
  /** HTTP statuses by JSON-RPC error code. Any other error is sent with status 200. */
  errorStatuses?: ReadonlyMap<number, number>;
}

/** The response to one POST: plain JSON if the answer comes quickly and alone, otherwise a stream. */
export class HttpReply implements Reply {
  readonly #response: ServerResponse;
  readonly #options: ReplyOptions;
  readonly #cancelEarlyStream: CancelTimer;
  readonly #answers: JSONRPCResponse[] = [];
  readonly #reports: ReportDelivery[] = [];
  #unanswered: number;
  #stream: EventStream | undefined;

  constructor(response: ServerResponse, options: ReplyOptions) {
    this.#response = response;
    this.#options = options;
    this.#unanswered = options.batchSize ?? 1;
    this.#cancelEarlyStream = options.clock.after(STREAM_AFTER_MS, () => this.#openStream());
  }

  get backlog(): Backlog {
    return this.#options.backlog;
  }

  send(message: JSONRPCMessage): boolean {
    return this.#openStream()?.send(message) ?? false;
  }

  finish(answer?: JSONRPCResponse, report?: ReportDelivery): void {
    if (report) this.#reports.push(report);
    if (answer) this.#add(answer);
    if (--this.#unanswered > 0) return;
    this.#cancelEarlyStream();
    if (!isOver(this.#response)) this.#end();
    for (const each of this.#reports) whenFlushed(this.#response, each);
  }

  challenge(challenge: Challenge): void {
    if (this.#options.batchSize === undefined && !this.#response.headersSent) {
      sendChallenge(this.#response, challenge);
    }
  }

  /** An answer that waited for the rest of its batch would be outside the backlog's count, so only a small one may. */
  #add(answer: JSONRPCResponse): void {
    const isBatched = this.#options.batchSize !== undefined;
    if (isBatched && sizeInMemory(answer) > BATCHED_BYTES) this.#openStream();
    if (this.#stream) this.#stream.send(answer);
    else if (isBatched && !this.#takesStream) this.#writeToList(answer);
    else this.#answers.push(answer);
  }

  #writeToList(answer: JSONRPCResponse): void {
    const response = this.#response;
    const separator = response.headersSent ? ',' : '[';
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'application/json' });
    for (const piece of [separator, ...serialize(answer)]) response.write(piece);
    this.backlog.watch(response);
  }

  #end(): void {
    if (!this.#stream && this.#answers.length > 0) this.#sendAnswers();
    else if (this.#openStream()) this.#response.end();
    else if (this.#response.headersSent) this.#response.end(']');
    else this.#response.writeHead(202).end();
  }

  get #takesStream(): boolean {
    return /text\/event-stream|\*\/\*/i.test(this.#response.req.headers.accept ?? '');
  }

  #openStream(): EventStream | undefined {
    if (this.#stream || isOver(this.#response) || !this.#takesStream) return this.#stream;
    this.#stream = new EventStream(this.#response, this.#options);
    for (const answer of this.#answers.splice(0)) this.#stream.send(answer);
    return this.#stream;
  }

  #sendAnswers(): void {
    const answers = this.#answers.splice(0);
    const [answer] = answers;
    if (!answer || this.#options.batchSize !== undefined) return this.#sendJson(200, [encodeJson(answers)]);
    const status = 'error' in answer ? this.#options.errorStatuses?.get(answer.error.code) : undefined;
    this.#sendJson(status ?? 200, serialize(answer));
  }

  #sendJson(status: number, pieces: Pieces): void {
    const response = this.#response;
    response.writeHead(status, {
      ...this.#options.headers,
      'content-type': 'application/json',
      'content-length': pieces.reduce((bytes, piece) => bytes + Buffer.byteLength(piece), 0),
    });
    const last = pieces.pop();
    for (const piece of pieces) response.write(piece);
    response.end(last);
    this.#options.backlog.watch(response);
  }
}
