import { messageOf, NovaError } from '../../../shared/errors.ts';
import {
  failureAnswer,
  isRequest,
  revisionOf,
  routingHeaders,
  type Deliver,
  type Message,
  type Request,
} from './messages.ts';
import { Session } from './session.ts';
import { subscribe } from './subscription.ts';
import { CutOff, readMessages, type Wire } from './wire.ts';

/** Carries each of the assistant's messages to Nova, and sees to it that every request gets one answer. */
export class Relay {
  readonly #wire: Wire;
  readonly #toAssistant: Deliver;
  readonly #log: (line: string) => void;
  readonly #inFlight = new Map<unknown, AbortController>();
  #session: Session | undefined;
  #handshake: Promise<unknown> = Promise.resolve();

  constructor(wire: Wire, toAssistant: Deliver, log: (line: string) => void) {
    this.#wire = wire;
    this.#toAssistant = toAssistant;
    this.#log = log;
  }

  /** Gives the answer to a request, unless it was cancelled. What comes before it goes out at once. */
  async handle(message: Message): Promise<Message | undefined> {
    if (!isRequest(message)) {
      await this.#tell(message);
      return undefined;
    }
    const cancel = new AbortController();
    this.#inFlight.set(message.id, cancel);
    try {
      const answer = await this.#answer(message, cancel.signal);
      return cancel.signal.aborted ? undefined : { ...answer, id: message.id };
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      this.#log(messageOf(error));
      const known = error instanceof NovaError ? error : new NovaError('internal_error', messageOf(error));
      return failureAnswer(message, known);
    } finally {
      this.#inFlight.delete(message.id);
    }
  }

  async close(): Promise<void> {
    for (const cancel of this.#inFlight.values()) cancel.abort();
    await this.#session?.close();
  }

  async #tell(message: Message): Promise<void> {
    // Without a session, closing a request's stream is what cancels it.
    if (message.method === 'notifications/cancelled') this.#inFlight.get(message.params?.requestId)?.abort();
    await this.#handshake;
    await this.#session?.tell(message).catch(() => undefined);
  }

  async #answer(request: Request, signal: AbortSignal): Promise<Message> {
    try {
      return await this.#exchange(request, signal);
    } catch (error) {
      // Only a tool call can be a write. Anything else is safe to ask for again.
      if (!(error instanceof CutOff) || request.method === 'tools/call' || signal.aborted) throw error;
      return this.#exchange(request, signal);
    }
  }

  async #exchange(request: Request, signal: AbortSignal): Promise<Message> {
    if (request.method === 'initialize') return this.#openSession(request);
    const answers: Message[] = [];
    const deliver: Deliver = (message) => {
      if (message.method === undefined) answers.push(message);
      else this.#toAssistant(message);
    };
    await this.#send(request, signal, deliver).catch((error: unknown) => {
      if (answers.length === 0) throw error;
    });
    if (!answers[0]) throw new CutOff();
    return answers[0];
  }

  async #send(request: Request, signal: AbortSignal, deliver: Deliver): Promise<void> {
    await this.#handshake;
    if (this.#session && revisionOf(request) === undefined)
      return this.#session.request(request, signal, deliver);
    if (request.method === 'subscriptions/listen') return subscribe(this.#wire, request, signal, deliver);
    const headers = routingHeaders(request);
    return readMessages(await this.#wire.send({ message: request, headers, signal, awaited: true }), deliver);
  }

  #openSession(handshake: Request): Promise<Message> {
    void this.#session?.close();
    this.#session = new Session(this.#wire, this.#toAssistant, handshake);
    const answer = this.#session.open();
    this.#handshake = Promise.allSettled([answer]);
    return answer;
  }
}
