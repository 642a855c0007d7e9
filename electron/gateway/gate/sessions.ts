import { LRUCache } from 'lru-cache';
import { lifetimes, MINUTE } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { AssistantCaller } from './call.ts';

/** What Nova remembers for one stretch of an assistant's work. */
export interface Session {
  connectionId: string;
  startedAt: number;
  lastCallAt: number;
  /** Ids of the skills that were loaded. */
  skills: Set<string>;
  /** Calls to `once` sources that had their yes. */
  approvedOnce: Set<string>;
}

export class Sessions {
  readonly #clock: Clock;
  readonly #sessions = new LRUCache<string, Session>({ max: 2000 });

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The caller's session, a new one if the last has ended. */
  of({ connectionId, sessionId }: AssistantCaller): Session {
    const key = sessionId === undefined ? connectionId : `${connectionId}/${sessionId}`;
    const now = this.#clock.now();
    let session = this.#sessions.get(key);
    if (!session || hasEnded(session, now, sessionId !== undefined)) {
      session = { connectionId, startedAt: now, lastCallAt: now, skills: new Set(), approvedOnce: new Set() };
      this.#sessions.set(key, session);
    }
    session.lastCallAt = now;
    return session;
  }

  endWhere(matches: (connectionId: string) => boolean): void {
    const ended = [...this.#sessions].filter(([, session]) => matches(session.connectionId));
    for (const [key] of ended) this.#sessions.delete(key);
  }
}

function hasEnded({ startedAt, lastCallAt }: Session, now: number, heldByProtocol: boolean): boolean {
  const clockWentBack = now < lastCallAt - MINUTE;
  const wentQuiet = !heldByProtocol && now - lastCallAt > lifetimes.sessionGap;
  return clockWentBack || wentQuiet || now - startedAt >= lifetimes.session;
}
