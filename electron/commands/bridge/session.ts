import type { IncomingMessage } from 'node:http';
import { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import { unreachable } from './locator.ts';
import {
  isRequest,
  LISTS,
  type Deliver,
  type BridgeMessage,
  type MessageId,
  type Request,
} from './messages.ts';
import { ConnectionLost, keepOpen, readMessages, type NovaHttp } from './nova-http.ts';

const INITIALIZED: BridgeMessage = { jsonrpc: '2.0', method: 'notifications/initialized' };

/** The HTTP headers that identify a session to Nova. */
type SessionHeaders = Record<string, string>;

/**
 * The assistant's session, in the MCP revisions that have sessions. Nova forgets sessions when it restarts,
 * so this keeps what is needed to open a new one without the assistant's help.
 */
export class BridgeSession {
  readonly #http: NovaHttp;
  readonly #toAssistant: Deliver;
  readonly #closing = new AbortController();
  readonly #handshake: Request;
  /** The requests that set the log level and subscribed to resources. A new session is sent them again. */
  readonly #requestsToReplay = new Map<string, Request>();
  /** Nova's unanswered requests to the assistant, under new ids: Nova's own start again in each session. */
  readonly #novaRequests = new Map<MessageId, { headers: SessionHeaders; id: MessageId }>();
  #lastRequestId = 0;
  #capabilities: JsonObject = {};
  #headers: SessionHeaders = {};
  #renewal: Promise<void> | undefined;

  constructor(http: NovaHttp, toAssistant: Deliver, handshake: Request) {
    this.#http = http;
    this.#toAssistant = toAssistant;
    this.#handshake = handshake;
  }

  /** Returns Nova's answer to the assistant's `initialize`. */
  async open(): Promise<BridgeMessage> {
    const { answer, headers } = await this.#initialize();
    this.#headers = headers;
    if (answer.result) keepOpen(this.#closing.signal, () => this.#listen()).catch(() => undefined);
    return answer;
  }

  async request(message: Request, signal: AbortSignal, deliver: Deliver): Promise<void> {
    const send = (headers: SessionHeaders): Promise<IncomingMessage> =>
      this.#http.send({ message, headers, signal, startNova: true });
    let headers = this.#headers;
    let response = await send(headers);
    // An unknown session is refused before anything runs, so even a write can be sent to the next one.
    if (response.statusCode === 404) {
      response.destroy();
      await this.#renew(headers).catch((error: unknown) => {
        throw error instanceof ConnectionLost ? unreachable('Nova is restarting. Try again.') : error;
      });
      headers = this.#headers;
      response = await send(headers);
    }
    await readMessages(response, (received) => {
      if (received.result) this.#remember(message);
      deliver(this.#renumber(received, headers));
    });
  }

  /** Forwards a notification, or an answer to one of Nova's requests. If the session is gone, it is dropped. */
  async sendOneWay(message: BridgeMessage): Promise<void> {
    if (message.method === INITIALIZED.method) return;
    if (message.method !== undefined) return this.#post(message, this.#headers);
    const asked = this.#novaRequests.get(message.id ?? '');
    this.#novaRequests.delete(message.id ?? '');
    if (asked) await this.#post({ ...message, id: asked.id }, asked.headers);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#http
      .send({ method: 'DELETE', headers: this.#headers, signal: AbortSignal.timeout(SECOND) })
      .then(
        (response) => response.destroy(),
        () => undefined,
      );
  }

  async #post(message: BridgeMessage, headers: SessionHeaders): Promise<void> {
    const response = await this.#http.send({ message, headers, signal: this.#closing.signal });
    await readMessages(response, () => undefined);
  }

  /** Sends `initialized` straight after `initialize`, so that no request can get in between. */
  async #initialize(): Promise<{ answer: BridgeMessage; headers: SessionHeaders }> {
    const { signal } = this.#closing;
    const response = await this.#http.send({ message: this.#handshake, signal, startNova: true });
    const received: BridgeMessage[] = [];
    await readMessages(response, (message) => received.push(message));
    const answer = received.find(({ method }) => method === undefined);
    if (!answer) throw new ConnectionLost();
    if (!answer.result) return { answer, headers: {} };
    const { capabilities, protocolVersion } = answer.result;
    const headers = {
      'mcp-session-id': String(response.headers['mcp-session-id']),
      'mcp-protocol-version': String(protocolVersion),
    };
    if (isJsonObject(capabilities)) this.#capabilities = capabilities;
    await this.#post(INITIALIZED, headers);
    return { answer, headers };
  }

  async #renew(lost: SessionHeaders): Promise<void> {
    if (this.#headers !== lost) return;
    this.#renewal ??= this.#reopen().finally(() => (this.#renewal = undefined));
    await this.#renewal;
  }

  async #reopen(): Promise<void> {
    const { answer, headers } = await this.#initialize();
    if (answer.error) throw new NovaError('service_unavailable', answer.error.message);
    for (const request of this.#requestsToReplay.values()) await this.#post(request, headers);
    this.#headers = headers;
    for (const list of LISTS.filter((name) => name in this.#capabilities)) {
      this.#toAssistant({ jsonrpc: '2.0', method: `notifications/${list}/list_changed` });
    }
  }

  /** Reads the stream of messages that Nova sends on its own. Unlike a request, this never starts Nova. */
  async #listen(): Promise<boolean> {
    const headers = this.#headers;
    const response = await this.#http.send({ method: 'GET', headers, signal: this.#closing.signal });
    if (response.statusCode === 404) {
      response.destroy();
      await this.#renew(headers);
    } else {
      await readMessages(response, (message) => {
        if (message.method !== undefined) this.#toAssistant(this.#renumber(message, headers));
      });
    }
    return true;
  }

  #remember(request: Request): void {
    const uri = JSON.stringify(request.params?.uri);
    if (request.method === 'logging/setLevel') this.#requestsToReplay.set(request.method, request);
    if (request.method === 'resources/subscribe') this.#requestsToReplay.set(uri, request);
    if (request.method === 'resources/unsubscribe') this.#requestsToReplay.delete(uri);
  }

  #renumber(message: BridgeMessage, headers: SessionHeaders): BridgeMessage {
    if (isRequest(message)) {
      this.#novaRequests.set(++this.#lastRequestId, { headers, id: message.id });
      return { ...message, id: this.#lastRequestId };
    }
    if (message.method !== 'notifications/cancelled') return message;
    const [requestId = 0] =
      [...this.#novaRequests].find(
        ([, asked]) => asked.headers === headers && asked.id === message.params?.requestId,
      ) ?? [];
    this.#novaRequests.delete(requestId);
    return { ...message, params: { ...message.params, requestId } };
  }
}
