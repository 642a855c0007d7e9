import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, type Client, type McpSubscription } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Channel } from './channel.ts';

interface FollowerOptions {
  client: Client;
  channel: Channel;
  timeoutMs: number;
  ask: (method: string, params: JsonObject) => Promise<unknown>;
  /** The server's announcements no longer arrive. */
  onEnd(): void;
}

/** Some servers send a stream's headers only with its first event. */
const OPENING_MS = 250;

/** Keeps a session hearing about changed lists and updated resources, in the way of its era. */
export class Follower {
  readonly #options: FollowerOptions;
  #stream: { close(): unknown } | undefined;
  /** The resources that the server has agreed to report. */
  #uris = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: FollowerOptions) {
    this.#options = options;
  }

  /** Starts listening, so that no change after the next listing is missed. It neither fails nor takes long. */
  async start(uris: () => Iterable<string>): Promise<void> {
    await Promise.race([this.update(uris).catch(() => {}), sleep(OPENING_MS, null, { ref: false })]);
  }

  /** Has the server report exactly these resources. Only a refusal of the `needed` one is an error. */
  update(uris: () => Iterable<string>, needed?: string): Promise<void> {
    const isModern = this.#options.client.getProtocolEra() === 'modern';
    const turn = this.#queue.then(() =>
      isModern ? this.#listen(new Set(uris())) : this.#subscribe(new Set(uris()), needed),
    );
    this.#queue = turn.catch(() => {});
    return turn;
  }

  stop(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }

  #ended(): void {
    this.#stream = undefined;
    this.#options.onEnd();
  }

  async #subscribe(wanted: Set<string>, needed?: string): Promise<void> {
    const { channel, ask } = this.#options;
    if (!this.#stream && channel.listen && !channel.cause) {
      const stream = channel.listen(() => queueMicrotask(() => this.#ended()));
      this.#stream = stream;
      await Promise.race([stream.opened, sleep(OPENING_MS, null, { ref: false })]);
    }
    for (const uri of this.#uris.difference(wanted)) {
      this.#uris.delete(uri);
      await ask('resources/unsubscribe', { uri }).catch(() => {});
    }
    const subscribe = (uri: string): Promise<unknown> =>
      ask('resources/subscribe', { uri }).then(
        () => this.#uris.add(uri),
        (error: unknown) => {
          if (uri === needed) throw error;
        },
      );
    await Promise.all([...wanted.difference(this.#uris)].map(subscribe));
  }

  async #listen(wanted: Set<string>): Promise<void> {
    if (this.#stream && wanted.symmetricDifference(this.#uris).size === 0) return;
    const next = await this.#openListen(wanted);
    // The old stream goes only now, so that nothing falls between the two.
    this.stop();
    this.#stream = next;
    this.#uris = wanted;
    void next?.closed.then(() => this.#stream === next && this.#ended());
  }

  async #openListen(uris: Set<string>): Promise<McpSubscription | undefined> {
    const { client, timeoutMs } = this.#options;
    const { tools, prompts, resources } = client.getServerCapabilities() ?? {};
    const filter = {
      ...(tools?.listChanged && { toolsListChanged: true }),
      ...(prompts?.listChanged && { promptsListChanged: true }),
      ...(resources?.listChanged && { resourcesListChanged: true }),
      ...(uris.size > 0 && { resourceSubscriptions: [...uris] }),
    };
    if (Object.keys(filter).length === 0) return undefined;
    return client.listen(filter, { timeout: timeoutMs }).catch((error: unknown) => {
      const isRefusal =
        error instanceof ProtocolError ||
        (error instanceof NovaError && error.code !== 'upstream_unavailable');
      if (!isRefusal) this.#options.onEnd();
      throw error;
    });
  }
}
