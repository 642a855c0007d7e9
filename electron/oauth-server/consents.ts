import { randomInt } from 'node:crypto';
import { MINUTE } from '../../shared/limits.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { Events } from '../platform/events.ts';
import { newId, newToken } from '../platform/ids.ts';
import type { Store } from '../store/store.ts';
import { answerUrl, type AuthorizationRequest } from './authorization-request.ts';
import { Clients } from './clients.ts';
import { CODE_LIFETIME, Codes } from './codes.ts';
import { OAuthError } from './oauth-error.ts';

export interface PendingConsent {
  id: string;
  request: AuthorizationRequest;
  /** A secret that lets the waiting browser fetch the answer. It cannot approve or deny. */
  ticket: string;
  matchCode: string;
  createdAt: number;
  expiresAt: number;
  /** Resolves to the URL that redirects the browser back to the client. */
  answer: Promise<string>;
}

interface Needs {
  store: Store;
  clock: Clock;
  events: Events;
}

const CONSENT_LIFETIME = 10 * MINUTE;
const MOST_PENDING = 20;
/** Without the letters and digits that are mistaken for each other. */
const MATCH_CODE_LETTERS = 'ACDEFHJKMNPRTWXY34679';

/** Sign-ins that wait for the person. They are short-lived, so a restart simply ends them. */
export class Consents {
  readonly clients: Clients;
  readonly codes: Codes;
  readonly #needs: Needs;
  readonly #waiting = new Map<
    PendingConsent,
    { resolve: (answer: string) => void; cancelExpiry: CancelTimer }
  >();
  /** Only each client's latest, so that one which keeps replacing its sign-in piles nothing up. */
  readonly #answeredByClient = new Map<string, { consent: PendingConsent; cancelExpiry: CancelTimer }>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.clients = new Clients(needs);
    this.codes = new Codes(needs);
  }

  /** An identical request (a page reload) gets its pending consent. Any other replaces the client's earlier one. */
  open(request: AuthorizationRequest): PendingConsent {
    const earlier = this.pending().find((consent) => consent.request.client.id === request.client.id);
    if (earlier && JSON.stringify(earlier.request) === JSON.stringify(request)) return earlier;
    if (earlier) this.#refuse(earlier, 'A newer sign-in from the same client replaced this one.');
    if (this.#waiting.size >= MOST_PENDING) {
      throw new OAuthError(
        'temporarily_unavailable',
        'Too many sign-ins are waiting in Nova. Decide those first.',
      );
    }
    const { clock, events } = this.#needs;
    const { promise: answer, resolve } = Promise.withResolvers<string>();
    const consent: PendingConsent = {
      id: newId('consent'),
      request,
      ticket: newToken('wait'),
      matchCode: newMatchCode(),
      createdAt: clock.now(),
      expiresAt: clock.now() + CONSENT_LIFETIME,
      answer,
    };
    const cancelExpiry = clock.after(CONSENT_LIFETIME, () => this.#expire(consent));
    this.#waiting.set(consent, { resolve, cancelExpiry });
    events.emit('changed', 'consents');
    events.emit('consentRequested', consent.id);
    return consent;
  }

  pending(): PendingConsent[] {
    // Timers do not run while the computer sleeps, so check for expiry here too.
    for (const consent of this.#waiting.keys()) {
      if (consent.expiresAt <= this.#needs.clock.now()) this.#expire(consent);
    }
    return [...this.#waiting.keys()];
  }

  /** Also finds a consent that was just decided, since the browser may not have polled for the answer yet. */
  withTicket(ticket: string): PendingConsent | undefined {
    const answered = this.#answeredByClient.values().map(({ consent }) => consent);
    return [...this.#waiting.keys(), ...answered].find((consent) => consent.ticket === ticket);
  }

  approve(consent: PendingConsent, connectionId: string): void {
    this.#answer(consent, { code: this.codes.issue(consent.request, connectionId) });
  }

  deny(consent: PendingConsent): void {
    this.#refuse(consent, 'The person declined the sign-in in Nova.');
  }

  #expire(consent: PendingConsent): void {
    this.#refuse(consent, 'Nobody answered the sign-in in Nova in time.');
  }

  #refuse(consent: PendingConsent, why: string): void {
    this.#answer(consent, new OAuthError('access_denied', why).toFields());
  }

  #answer(consent: PendingConsent, fields: Record<string, string>): void {
    const waiting = this.#waiting.get(consent);
    if (!waiting) return;
    this.#waiting.delete(consent);
    waiting.cancelExpiry();
    waiting.resolve(answerUrl(consent.request, fields));
    this.#keepForBrowser(consent);
    this.#needs.events.emit('changed', 'consents');
  }

  #keepForBrowser(consent: PendingConsent): void {
    const { id } = consent.request.client;
    this.#answeredByClient.get(id)?.cancelExpiry();
    const cancelExpiry = this.#needs.clock.after(CODE_LIFETIME, () => this.#answeredByClient.delete(id));
    this.#answeredByClient.set(id, { consent, cancelExpiry });
  }
}

function newMatchCode(): string {
  return 'xxx-xxx'.replaceAll('x', () => MATCH_CODE_LETTERS.charAt(randomInt(MATCH_CODE_LETTERS.length)));
}
