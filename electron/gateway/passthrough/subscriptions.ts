import { NovaError, type Explain } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { Allowance } from '../../platform/allowance.ts';
import type { Events } from '../../platform/events.ts';
import { ownerOf } from '../../sources/mcp/owner.ts';
import type { ToolServerPool } from '../../sources/mcp/pool.ts';
import type { Caller, ToolServerRecord } from '../../sources/types.ts';
import type { AssistantCaller } from '../call/call.ts';
import type { Checker } from '../gate/checker.ts';
import type { ReadGate } from '../gate/read-gate.ts';
import type { Target } from './offers.ts';
import type { Resources } from './resources.ts';

const SUBSCRIPTIONS_PER_CLIENT = 1000;
const SUBSCRIPTIONS_PER_CONNECTION = 5000;

const ofConnections = new Allowance({ count: SUBSCRIPTIONS_PER_CONNECTION, bytes: Infinity }, tooMany);

interface Needs {
  events: Events;
  pool: ToolServerPool;
  checker: Checker;
  readGate: ReadGate;
  resources: Resources;
  explain: Explain;
}

interface Subscription {
  connectionId: string;
  server: ToolServerRecord;
  /** Whose process of the server it follows. */
  ownerKey: string;
  /** The URI as the server knows it, and as the client does. */
  original: string;
  shown: string;
  release: () => void;
  stop?: () => void;
}

/** The resources that one client follows. */
class Subscriber {
  readonly #needs: Needs;
  readonly #onUpdated: (uri: string) => void;
  readonly #onClose: () => void;
  readonly #followed = new Map<string, Subscription>();

  constructor(needs: Needs, onUpdated: (uri: string) => void, onClose: () => void) {
    this.#needs = needs;
    this.#onUpdated = onUpdated;
    this.#onClose = onClose;
  }

  async add(caller: AssistantCaller, uri: string): Promise<void> {
    if (uri.length > limits.uriChars) {
      throw new NovaError(
        'payload_too_large',
        `A URI to subscribe to can have at most ${limits.uriChars} characters.`,
      );
    }
    const { resources, readGate } = this.#needs;
    const target = resources.locate(caller, uri);
    // The manual never changes while Nova runs.
    if (!target) return;
    const label = `resources/subscribe ${target.server.name}: ${target.name}`;
    // No `follow`: one long-lived request may make many subscriptions, so its delivery says nothing about this one.
    const request = { caller: { ...caller, follow: undefined }, label };
    await readGate.fromSource(target.server, request, (guarded) => this.#follow(guarded, target, uri));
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
        (error: unknown) => this.#needs.explain(error),
      );
    }
    return followed;
  }

  remove(uri: string): void {
    const subscription = this.#followed.get(uri);
    subscription?.stop?.();
    subscription?.release();
    this.#followed.delete(uri);
  }

  close(): void {
    for (const uri of this.#followed.keys()) this.remove(uri);
    this.#onClose();
  }

  /** An update may be to a part of what was subscribed to, such as a file in a folder. */
  handleUpdate(updatedSourceId: string, uri: string, updatedOwnerKey: string): void {
    for (const { connectionId, server, ownerKey, original, shown } of this.#followed.values()) {
      if (server.id !== updatedSourceId || ownerKey !== updatedOwnerKey) continue;
      const isFollowed = uri === original || uri.startsWith(original.replace(/\/?$/, '/'));
      if (isFollowed && this.#needs.checker.mayHearUpdate(connectionId, server))
        this.#onUpdated(shown + uri.slice(original.length));
    }
  }

  async #follow(caller: Caller, { server, name }: Target, shown: string): Promise<void> {
    if (this.#followed.has(shown)) return;
    assertRoom(this.#followed.size + 1);
    const subscription: Subscription = {
      connectionId: caller.connectionId,
      server,
      ownerKey: ownerOf(server, caller).key,
      original: name,
      shown,
      release: ofConnections.claim(caller.connectionId).release,
    };
    const isWanted = (): boolean => this.#followed.get(shown) === subscription;
    this.#followed.set(shown, subscription);
    try {
      subscription.stop = await this.#needs.pool.subscribe(server, name, caller);
    } catch (error) {
      if (isWanted()) this.remove(shown);
      throw error;
    }
    if (!isWanted()) subscription.stop();
  }
}

function assertRoom(count: number): void {
  if (count > SUBSCRIPTIONS_PER_CLIENT) throw tooMany();
}

function tooMany(): NovaError {
  return new NovaError(
    'limit_exceeded',
    `A client can follow at most ${SUBSCRIPTIONS_PER_CLIENT} resources, and a connection ${SUBSCRIPTIONS_PER_CONNECTION}. Unsubscribe from some first.`,
  );
}

/** Carries each server's resource updates to the clients that follow them. */
export class Subscriptions {
  readonly #needs: Needs;
  readonly #subscribers = new Set<Subscriber>();

  constructor(needs: Needs) {
    this.#needs = needs;
    needs.events.on('resourceUpdated', (...update) => {
      for (const subscriber of this.#subscribers) subscriber.handleUpdate(...update);
    });
  }

  subscriber(onUpdated: (uri: string) => void): Subscriber {
    const subscriber: Subscriber = new Subscriber(this.#needs, onUpdated, () =>
      this.#subscribers.delete(subscriber),
    );
    this.#subscribers.add(subscriber);
    return subscriber;
  }
}
