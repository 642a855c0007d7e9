import type { ServerResponse } from 'node:http';
import { SECOND } from '../../../shared/limits.ts';
import {
  answerUrl,
  readAuthorizationRequest,
  readReturnAddress,
} from '../../oauth-server/authorization-request.ts';
import type { PendingConsent, Consents } from '../../oauth-server/consents.ts';
import { OAuthError } from '../../oauth-server/oauth-error.ts';
import type { Clock } from '../../platform/clock.ts';
import { paths } from './metadata.ts';
import { handOverPage, problemPage, sendPage, waitingPage } from './pages.ts';

interface Needs {
  consents: Consents;
  clock: Clock;
}

/** How long a waiting request is held open. Well under the time after which a browser gives up. */
const HOLD_MS = 25 * SECOND;

/** Opens a consent request for the person to decide, and sends the browser a waiting page. */
export function authorize({ consents }: Needs, url: URL, response: ServerResponse): void {
  const address = orRefusal(() => readReturnAddress(url.searchParams, consents.clients, url.origin));
  if (address instanceof OAuthError) return sendPage(response, 400, problemPage(address.message));
  const consent = orRefusal(() => consents.open(readAuthorizationRequest(url.searchParams, address)));
  if (consent instanceof OAuthError) return redirect(response, answerUrl(address, consent.toFields()));
  sendWaitingPage(response, consent);
}

/** The browser keeps showing the waiting page while this request is held. */
export async function wait({ consents, clock }: Needs, url: URL, response: ServerResponse): Promise<void> {
  const consent = consents.withTicket(url.searchParams.get('ticket') ?? '');
  if (!consent)
    return sendPage(response, 400, problemPage('It has ended. Start it again from your assistant.'));
  const held = Promise.withResolvers<undefined>();
  const stopTimer = clock.after(HOLD_MS, () => held.resolve(undefined));
  const answer = await Promise.race([consent.answer, held.promise]);
  stopTimer();
  if (!answer) sendWaitingPage(response, consent);
  else if (/^https?:/i.test(answer)) redirect(response, answer);
  else sendPage(response, 200, handOverPage(consent.request.client.name, answer));
}

function sendWaitingPage(response: ServerResponse, { request, matchCode, ticket }: PendingConsent): void {
  sendPage(response, 200, waitingPage(request.client.name, matchCode, `${paths.wait}?ticket=${ticket}`));
}

function redirect(response: ServerResponse, location: string): void {
  response.writeHead(302, { location }).end();
}

function orRefusal<Result>(attempt: () => Result): Result | OAuthError {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof OAuthError) return error;
    throw error;
  }
}
