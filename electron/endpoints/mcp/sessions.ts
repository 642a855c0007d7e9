import type { NovaError } from '../../../shared/errors.ts';
import { lifetimes } from '../../../shared/limits.ts';
import type { CancelTimer } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import type { Services } from './assistant-server.ts';
import { interruption, unknownSession } from './errors.ts';
import { Session } from './session.ts';

/** Few clients say goodbye, so past this many the least missed session makes room. */
const SESSIONS_PER_CONNECTION = 256;

interface Entry {
  session: Session;
  usedAt: number;
  cancelExpiry: CancelTimer;
}

/** The open sessions. Each is visible only to the connection that opened it. */
export class Sessions {
  readonly #services: Services;
  readonly #byConnection = new Map<string, Map<string, Entry>>();

  constructor(services: Services) {
    this.#services = services;
  }

  async open(connectionId: string, id = newId('ses')): Promise<Session> {
    this.#makeRoom(connectionId);
    const session = new Session(this.#services, id, connectionId);
    const entry = { session, usedAt: this.#services.gateway.clock.now(), cancelExpiry: (): void => {} };
    const entries = this.#byConnection.get(connectionId) ?? new Map<string, Entry>();
    this.#byConnection.set(connectionId, entries.set(id, entry));
    this.#expireLater(entry, lifetimes.session);
    await session.server.connect(session.channel);
    return session;
  }

  use(connectionId: string, id: string): Session {
    const entry = this.#byConnection.get(connectionId)?.get(id);
    if (!entry) throw unknownSession();
    entry.usedAt = this.#services.gateway.clock.now();
    return entry.session;
  }

  end(session: Session, error = interruption('call_cancelled', 'The session has ended.')): void {
    const entries = this.#byConnection.get(session.connectionId);
    const entry = entries?.get(session.id);
    if (!entries || !entry) return;
    entry.cancelExpiry();
    entries.delete(session.id);
    if (entries.size === 0) this.#byConnection.delete(session.connectionId);
    session.close(error);
  }

  endWhere(matches: (connectionId: string) => boolean, error: NovaError): void {
    for (const [connectionId, entries] of this.#byConnection) {
      if (matches(connectionId)) for (const { session } of entries.values()) this.end(session, error);
    }
  }

  #expireLater(entry: Entry, delayMs: number): void {
    const { clock } = this.#services.gateway;
    entry.cancelExpiry = clock.after(delayMs, () => {
      const { session } = entry;
      if (session.isListening || session.channel.isBusy) entry.usedAt = clock.now();
      const leftMs = entry.usedAt + lifetimes.session - clock.now();
      if (leftMs > 0) this.#expireLater(entry, leftMs);
      else this.end(session);
    });
  }

  #makeRoom(connectionId: string): void {
    const entries = this.#byConnection.get(connectionId);
    if (!entries || entries.size < SESSIONS_PER_CONNECTION) return;
    const liveliness = ({ session }: Entry): number =>
      session.channel.isBusy ? 2 : Number(session.isListening);
    const leastMissed = entries
      .values()
      .reduce((least, next) =>
        (liveliness(next) - liveliness(least) || next.usedAt - least.usedAt) < 0 ? next : least,
      );
    this.end(leastMissed.session);
  }
}
