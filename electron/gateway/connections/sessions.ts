import { lifetimes, MINUTE } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { CallOrigin, SourceRecord } from '../../sources/types.ts';

/** What Nova remembers during one run of an assistant, until a pause and for 8 hours at most. */
export interface Session {
  connectionId: string;
  startedAt: number;
  lastCallAt: number;
  /** Ids of the skills that were loaded. */
  skills: Set<string>;
  /** The calls to sources with `approval: 'once'` that have been approved in this session. */
  approvedOnce: Set<string>;
}

/** A session must have loaded one of these before it may call the source. */
export function requiredSkillsOf({ requiredSkills }: SourceRecord): string[] {
  return [requiredSkills ?? []].flat();
}

export class Sessions {
  readonly #clock: Clock;
  readonly #sessions = new Map<string, Session>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns the caller's session, and starts a new one if the previous one has ended. */
  of({ connectionId, clientSession }: CallOrigin): Session {
    const key = clientSession?.id ?? connectionId;
    const now = this.#clock.now();
    let session = this.#sessions.get(key);
    if (!session) void clientSession?.ended.then(() => this.#sessions.delete(key));
    if (!session || hasEnded(session, now, clientSession !== undefined)) {
      session = { connectionId, startedAt: now, lastCallAt: now, skills: new Set(), approvedOnce: new Set() };
      this.#sessions.set(key, session);
    }
    session.lastCallAt = now;
    return session;
  }

  endWhere(matches: (connectionId: string) => boolean): void {
    for (const [key, { connectionId }] of this.#sessions)
      if (matches(connectionId)) this.#sessions.delete(key);
  }
}

function hasEnded({ startedAt, lastCallAt }: Session, now: number, hasClientSession: boolean): boolean {
  const clockWentBack = now < lastCallAt - MINUTE;
  const wentQuiet = !hasClientSession && now - lastCallAt > lifetimes.sessionGap;
  return clockWentBack || wentQuiet || now - startedAt >= lifetimes.session;
}
