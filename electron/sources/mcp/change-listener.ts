import { ProtocolError, type Client, type McpSubscription } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { oneAtATime } from '../../platform/one-at-a-time.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { ServerChannel } from './transports/channel.ts';

interface ChangeListenerOptions {
  client: Client;
  channel: ServerChannel;
  timeoutMs: number;
  ask: (method: string, params: JsonObject) => Promise<unknown>;
  /** Called when the stream of change notifications ends. */
  onEnd(): void;
}

/** The longest wait for a stream to open, since some servers send its headers only with the first event. */
const OPENING_MS = 250;

/** Subscribes a session to list changes and resource updates, in either protocol era. */
export class ChangeListener {
  readonly #options: ChangeListenerOptions;
  #stream: { close(): unknown } | undefined;
  /** The resources that the server has agreed to report. */
  #uris = new Set<string>();
  readonly #inTurn = oneAtATime();

  constructor(options: ChangeListenerOptions) {
    this.#options = options;
  }

  /** Call this before listing, so that no later change is missed. It never rejects, and waits `OPENING_MS` at most. */
  async start(uris: () => Iterable<string>): Promise<void> {
    await waitAtMost(OPENING_MS, this.update(uris)).catch(() => {});
  }

  /** Subscribes to exactly these resources. Before 2026-07-28, a refusal is ignored unless it is for `needed`. */
  update(uris: () => Iterable<string>, needed?: string): Promise<void> {
    const isModern = this.#options.client.getProtocolEra() === 'modern';
    return this.#inTurn(() =>
      isModern ? this.#listen(new Set(uris())) : this.#subscribe(new Set(uris()), needed),
    );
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
      await waitAtMost(OPENING_MS, stream.opened);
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
    // The old stream is closed only after the new one is open, so that no notification is missed.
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
