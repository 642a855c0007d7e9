import { NovaError } from '../../../shared/errors.ts';
import { KiB } from '../../../shared/limits.ts';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { isAtWork } from '../gate/hours.ts';
import { mayRead, type Target } from './offers.ts';

const SUBSCRIPTIONS_PER_CLIENT = 1000;
const LONGEST_URI = 8 * KiB;

interface Subscription {
  connectionId: string;
  sourceId: string;
  /** The URI as the server knows it, and as the client does. */
  original: string;
  shown: string;
  stop?: () => void;
}

/** The resources that one client follows. */
class Subscriber {
  readonly #gateway: Gateway;
  readonly #onUpdated: (uri: string) => void;
  readonly #onClose: () => void;
  readonly #followed = new Map<string, Subscription>();

  constructor(gateway: Gateway, onUpdated: (uri: string) => void, onClose: () => void) {
    this.#gateway = gateway;
    this.#onUpdated = onUpdated;
    this.#onClose = onClose;
  }

  async add(caller: AssistantCaller, uri: string): Promise<void> {
    if (uri.length > LONGEST_URI) {
      throw new NovaError(
        'payload_too_large',
        `A URI to subscribe to can have at most ${LONGEST_URI} characters.`,
      );
    }
    const { resources, gate } = this.#gateway;
    const target = resources.locate(caller.connectionId, uri);
    // The manual never changes while Nova runs.
    if (!target) return;
    const label = `resources/subscribe ${target.server.name}: ${target.name}`;
    await gate.passThrough(caller, target.server, { label }, () => this.#follow(caller, target, uri));
  }

  /** Returns the URIs that could be followed. */
  async addAll(caller: AssistantCaller, uris: string[]): Promise<string[]> {
    assertRoom(uris.length);
    const followed: string[] = [];
    // One at a time, so that a long list does not use up the connection's calls in flight.
    for (const uri of uris) {
      caller.signal.throwIfAborted();
      await this.add(caller, uri).then(
        () => followed.push(uri),
        (error: unknown) => this.#gateway.explain(error),
      );
    }
    return followed;
  }

  remove(uri: string): void {
    this.#followed.get(uri)?.stop?.();
    this.#followed.delete(uri);
  }

  close(): void {
    for (const uri of this.#followed.keys()) this.remove(uri);
    this.#onClose();
  }

  /** An update may be to a part of what was subscribed to, such as a file in a folder. */
  hear(updatedSourceId: string, uri: string): void {
    for (const { connectionId, sourceId, original, shown } of this.#followed.values()) {
      const concerns = uri === original || uri.startsWith(original.replace(/\/?$/, '/'));
      if (sourceId !== updatedSourceId || !concerns || !this.#mayHear(connectionId, sourceId)) continue;
      this.#onUpdated(shown + uri.slice(original.length));
    }
  }

  async #follow(
    { connectionId, signal }: AssistantCaller,
    { server, name }: Target,
    shown: string,
  ): Promise<void> {
    if (this.#followed.has(shown)) return;
    assertRoom(this.#followed.size + 1);
    const subscription: Subscription = { connectionId, sourceId: server.id, original: name, shown };
    const isWanted = (): boolean => this.#followed.get(shown) === subscription;
    this.#followed.set(shown, subscription);
    try {
      subscription.stop = await this.#gateway.upstreams.pool.subscribe(server, name, {
        connectionId,
        signal,
      });
    } catch (error) {
      if (isWanted()) this.#followed.delete(shown);
      throw error;
    }
    if (!isWanted()) subscription.stop();
  }

  /** Updates stop while the connection could not read the resource anyway. */
  #mayHear(connectionId: string, sourceId: string): boolean {
    const { store, connections, clock } = this.#gateway;
    const connection = store.connections.get(connectionId);
    if (!connection || connections.isPaused(connection)) return false;
    const mayReadNow = isAtWork(connection, clock.now()) || connection.workingHours?.outside === 'reads-only';
    return mayReadNow && mayRead(this.#gateway, connectionId, sourceId);
  }
}

function assertRoom(count: number): void {
  if (count <= SUBSCRIPTIONS_PER_CLIENT) return;
  throw new NovaError(
    'limit_exceeded',
    `A client can follow at most ${SUBSCRIPTIONS_PER_CLIENT} resources. Unsubscribe from some first.`,
  );
}

/** Carries each server's resource updates to the clients that follow them. */
export class Subscriptions {
  readonly #gateway: Gateway;
  readonly #subscribers = new Set<Subscriber>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
    gateway.events.on('resourceUpdated', (sourceId, uri) => {
      for (const subscriber of this.#subscribers) subscriber.hear(sourceId, uri);
    });
  }

  subscriber(onUpdated: (uri: string) => void): Subscriber {
    const subscriber: Subscriber = new Subscriber(this.#gateway, onUpdated, () =>
      this.#subscribers.delete(subscriber),
    );
    this.#subscribers.add(subscriber);
    return subscriber;
  }
}
