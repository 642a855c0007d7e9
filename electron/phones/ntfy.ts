// The part of ntfy's HTTP API that Nova uses.
import { StringDecoder } from 'node:string_decoder';
import { z } from 'zod';
import { NovaError } from '../../shared/errors.ts';
import { parseIfJson } from '../../shared/json-text.ts';
import { KiB, SECOND } from '../../shared/limits.ts';
import { takeTurn } from '../platform/turns.ts';
import type { Outbound } from '../sources/outbound.ts';

const ANSWER_MS = 15 * SECOND;
const LONGEST_LINE = 64 * KiB;

export interface NtfyServer {
  url: string;
  /** An account's access token. It never goes into a message. */
  token: string | undefined;
  allowPrivateNetwork: boolean;
}

export interface NtfyMessage {
  topic: string;
  title: string;
  message: string;
  /** A later message with the same id takes this one's place. */
  sequence_id?: string;
  priority?: number;
  actions?: { action: 'http'; label: string; url: string; method: 'POST'; body: string; clear: boolean }[];
}

export interface TopicListener {
  /** Called for each message, and with none for any other sign of life. */
  onHeard: (text?: string) => void;
  onEnd: (problem: NovaError) => void;
}

const event = z.object({ event: z.literal('message'), message: z.string() });

function refusal(status: number): NovaError {
  const reasons: Record<number, string> = {
    401: 'wants an access token, or another one',
    403: 'does not allow this. It may want an access token',
    429: 'has had too many messages, and is refusing more for now',
  };
  return new NovaError('service_unavailable', `The ntfy server ${reasons[status] ?? `answered ${status}`}.`, {
    status,
  });
}

function textOf(line: string): string | undefined {
  return event.safeParse(parseIfJson(line)).data?.message;
}

export class Ntfy {
  readonly #outbound: Outbound;
  readonly #server: NtfyServer;

  constructor(outbound: Outbound, server: NtfyServer) {
    this.#outbound = outbound;
    this.#server = server;
  }

  async publish(message: NtfyMessage): Promise<void> {
    const body = await this.#send('POST', '', JSON.stringify(message));
    if (textOf(body) === undefined)
      throw new NovaError('service_unavailable', 'That address does not answer like an ntfy server.');
  }

  /** A server before version 2.16 cannot clear, and that is no failure. */
  async clear(topic: string, sequenceId: string): Promise<void> {
    await this.#send('PUT', `${topic}/${sequenceId}/clear`).catch((error: unknown) => {
      if (!(error instanceof NovaError) || error.detail.status !== 404) throw error;
    });
  }

  /** Posts as a button would. */
  async post(topic: string, text: string): Promise<void> {
    await this.#send('POST', topic, text);
  }

  /** Hears all that the server still keeps of a topic, and then what comes. Returns the way to stop. */
  listen(topic: string, { onHeard, onEnd }: TopicListener): () => void {
    const decoder = new StringDecoder();
    let rest = '';
    const fail = (problem: NovaError): void => {
      exchange.abort();
      onEnd(problem);
    };
    const exchange = this.#outbound.open(
      { ...this.#request('GET'), url: new URL(`${this.#server.url}/${topic}/json?since=all`) },
      {
        onResponse: (status) => (status === 200 ? onHeard() : fail(refusal(status))),
        onData: (chunk) => {
          const lines = (rest + decoder.write(chunk)).split('\n');
          rest = (lines.pop() ?? '').slice(0, LONGEST_LINE);
          for (const line of lines) onHeard(textOf(line));
          return takeTurn(this.#server.url);
        },
        onEnd: () => onEnd(new NovaError('service_unavailable', 'The ntfy server closed the connection.')),
        onError: onEnd,
      },
    );
    return () => exchange.abort();
  }

  /** A redirect would carry the topics to another server. */
  #request(method: string): {
    method: string;
    headers: Record<string, string>;
    follow: number[];
    allowPrivateNetwork: boolean;
  } {
    const { token, allowPrivateNetwork } = this.#server;
    return {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      follow: [],
      allowPrivateNetwork,
    };
  }

  async #send(method: string, path: string, body?: string): Promise<string> {
    const url = `${this.#server.url}/${path}`;
    const answer = await this.#outbound.send({
      ...this.#request(method),
      url,
      body,
      timeoutMs: ANSWER_MS,
      maxBytes: LONGEST_LINE,
    });
    if (answer.status !== 200) throw refusal(answer.status);
    return answer.body.toString();
  }
}
