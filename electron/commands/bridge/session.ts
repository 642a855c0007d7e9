import type { IncomingMessage } from 'node:http';
import { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import { unreachable } from './locator.ts';
import { isRequest, LISTS, type Deliver, type Message, type MessageId, type Request } from './messages.ts';
import { CutOff, keepOpen, readMessages, type Wire } from './wire.ts';

const INITIALIZED: Message = { jsonrpc: '2.0', method: 'notifications/initialized' };

/** One session at Nova, as the headers that name it. */
type Ticket = Record<string, string>;

/**
 * The assistant's one session, in the revisions that have them. Nova forgets sessions when it restarts,
 * so this keeps what it takes to open the same one again without the assistant's help.
 */
export class Session {
  readonly #wire: Wire;
  readonly #toAssistant: Deliver;
  readonly #closing = new AbortController();
  readonly #handshake: Request;
  /** The log level and resource subscriptions in force. */
  readonly #standing = new Map<string, Request>();
  /** Nova's open questions under ids of our own, since each of its sessions counts from the start. */
  readonly #questions = new Map<MessageId, { ticket: Ticket; id: MessageId }>();
  #questionCount = 0;
  #capabilities: JsonObject = {};
  #ticket: Ticket = {};
  #renewal: Promise<void> | undefined;

  constructor(wire: Wire, toAssistant: Deliver, handshake: Request) {
    this.#wire = wire;
    this.#toAssistant = toAssistant;
    this.#handshake = handshake;
  }

  /** Gives Nova's answer to the assistant's `initialize`. */
  async open(): Promise<Message> {
    const { answer, ticket } = await this.#shakeHands();
    this.#ticket = ticket;
    if (answer.result) keepOpen(this.#closing.signal, () => this.#listen()).catch(() => undefined);
    return answer;
  }

  async request(message: Request, signal: AbortSignal, deliver: Deliver): Promise<void> {
    const send = (headers: Ticket): Promise<IncomingMessage> =>
      this.#wire.send({ message, headers, signal, awaited: true });
    let ticket = this.#ticket;
    let response = await send(ticket);
    // An unknown session is refused before anything runs, so even a write can be sent to the next one.
    if (response.statusCode === 404) {
      response.destroy();
      await this.#renew(ticket).catch((error: unknown) => {
        throw error instanceof CutOff ? unreachable('Nova is restarting. Try again.') : error;
      });
      ticket = this.#ticket;
      response = await send(ticket);
    }
    await readMessages(response, (received) => {
      if (received.result) this.#remember(message);
      deliver(this.#renumber(received, ticket));
    });
  }

  /** Passes on a notification, or an answer to the session that asked. Neither outlives its session. */
  async tell(message: Message): Promise<void> {
    if (message.method === INITIALIZED.method) return;
    if (message.method !== undefined) return this.#post(message, this.#ticket);
    const question = this.#questions.get(message.id ?? '');
    this.#questions.delete(message.id ?? '');
    if (question) await this.#post({ ...message, id: question.id }, question.ticket);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#wire
      .send({ method: 'DELETE', headers: this.#ticket, signal: AbortSignal.timeout(SECOND) })
      .then(
        (response) => response.destroy(),
        () => undefined,
      );
  }

  async #post(message: Message, headers: Ticket): Promise<void> {
    const response = await this.#wire.send({ message, headers, signal: this.#closing.signal });
    await readMessages(response, () => undefined);
  }

  /** Both steps at once, so that no later request can overtake the second. */
  async #shakeHands(): Promise<{ answer: Message; ticket: Ticket }> {
    const { signal } = this.#closing;
    const response = await this.#wire.send({ message: this.#handshake, signal, awaited: true });
    const received: Message[] = [];
    await readMessages(response, (message) => received.push(message));
    const answer = received.find(({ method }) => method === undefined);
    if (!answer) throw new CutOff();
    if (!answer.result) return { answer, ticket: {} };
    const { capabilities, protocolVersion } = answer.result;
    const ticket = {
      'mcp-session-id': String(response.headers['mcp-session-id']),
      'mcp-protocol-version': String(protocolVersion),
    };
    if (isJsonObject(capabilities)) this.#capabilities = capabilities;
    await this.#post(INITIALIZED, ticket);
    return { answer, ticket };
  }

  async #renew(lost: Ticket): Promise<void> {
    if (this.#ticket !== lost) return;
    this.#renewal ??= this.#reopen().finally(() => (this.#renewal = undefined));
    await this.#renewal;
  }

  async #reopen(): Promise<void> {
    const { answer, ticket } = await this.#shakeHands();
    if (answer.error) throw new NovaError('service_unavailable', answer.error.message);
    for (const request of this.#standing.values()) await this.#post(request, ticket);
    this.#ticket = ticket;
    for (const list of LISTS.filter((name) => name in this.#capabilities)) {
      this.#toAssistant({ jsonrpc: '2.0', method: `notifications/${list}/list_changed` });
    }
  }

  /** Follows what Nova says unasked. It never starts Nova: only a request does. */
  async #listen(): Promise<boolean> {
    const ticket = this.#ticket;
    const response = await this.#wire.send({ method: 'GET', headers: ticket, signal: this.#closing.signal });
    if (response.statusCode === 404) {
      response.destroy();
      await this.#renew(ticket);
    } else {
      await readMessages(response, (message) => {
        if (message.method !== undefined) this.#toAssistant(this.#renumber(message, ticket));
      });
    }
    return true;
  }

  #remember(request: Request): void {
    const uri = JSON.stringify(request.params?.uri);
    if (request.method === 'logging/setLevel') this.#standing.set(request.method, request);
    if (request.method === 'resources/subscribe') this.#standing.set(uri, request);
    if (request.method === 'resources/unsubscribe') this.#standing.delete(uri);
  }

  #renumber(message: Message, ticket: Ticket): Message {
    if (isRequest(message)) {
      this.#questions.set(++this.#questionCount, { ticket, id: message.id });
      return { ...message, id: this.#questionCount };
    }
    if (message.method !== 'notifications/cancelled') return message;
    const [requestId = 0] =
      [...this.#questions].find(
        ([, asked]) => asked.ticket === ticket && asked.id === message.params?.requestId,
      ) ?? [];
    this.#questions.delete(requestId);
    return { ...message, params: { ...message.params, requestId } };
  }
}
