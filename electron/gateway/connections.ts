import type { Connection } from '../../shared/contract/connections.ts';
import { MINUTE } from '../../shared/limits.ts';
import { isoTime } from '../platform/clock.ts';
import { sha256 } from '../platform/ids.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import { extensionOf, isAtWork, nextAllowedAt } from './gate/hours.ts';
import type { Gateway } from './gateway.ts';
import { manages, permissionsOf } from './grants.ts';

type Needs = Pick<Gateway, 'store' | 'clock' | 'credits'>;

/** Who a token belongs to, and how a connection reads back. */
export class Connections {
  readonly #gateway: Needs;
  readonly #byTokenHash: () => Map<string, ConnectionRecord>;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
    this.#byTokenHash = gateway.store.connections.derive(
      (all) => new Map(all.map((it) => [it.tokenHash, it])),
    );
  }

  authenticate(token: string | undefined): ConnectionRecord | undefined {
    const connection = token ? this.#byTokenHash().get(sha256(token)) : undefined;
    if (connection) this.#noteVisit(connection);
    return connection;
  }

  isPaused(connection: ConnectionRecord): boolean {
    return connection.paused || this.#gateway.store.settings().paused;
  }

  /** The one serializer for REST and `whoami`. */
  present(connection: ConnectionRecord): Connection {
    const { store, clock, credits } = this.#gateway;
    const {
      grants: _grants,
      tokenHash: _hash,
      tokenVersion: _version,
      hoursExtendedFrom: _from,
      oauthClientId,
      ...settings
    } = connection;
    const now = clock.now();
    const insideHours = isAtWork(connection, now);
    return {
      object: 'connection',
      ...settings,
      permissions: permissionsOf(connection, store),
      manages: manages(connection),
      signedIn: oauthClientId !== null,
      insideHours,
      nextAllowedAt: insideHours ? null : isoTime(nextAllowedAt(connection, now)),
      hoursExtendedUntil: isoTime(extensionOf(connection, now)),
      creditsLeft: credits.balance(connection)?.left ?? null,
      lastSeenAt: isoTime(store.visits.get(connection.id)?.at ?? null),
      createdAt: isoTime(connection.createdAt),
    };
  }

  #noteVisit({ id, workspaceId }: ConnectionRecord): void {
    const { store, clock } = this.#gateway;
    const at = clock.now();
    if (Math.abs(at - (store.visits.get(id)?.at ?? 0)) < MINUTE) return;
    store.database.tryWrite(() => store.visits.put({ id, workspaceId, at }));
  }
}
