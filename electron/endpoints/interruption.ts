import { NovaError, type ErrorCode } from '../../shared/errors.ts';
import type { CallHandle } from '../gateway/call/call.ts';

/** Why Nova cuts a request short. */
export interface Interruption {
  code: ErrorCode;
  cause: string;
}

export const SHUTDOWN: Interruption = { code: 'call_cancelled', cause: 'Nova is shutting down.' };
export const SESSION_ENDED: Interruption = { code: 'call_cancelled', cause: 'The session has ended.' };
export const TOKEN_REVOKED: Interruption = {
  code: 'unauthorized',
  cause: 'The token was replaced or deleted; ask the person to connect the assistant again.',
};

/** The error for an interrupted request. It says that the call may have run, unless the gate knows otherwise. */
export function interruptedError({ code, cause }: Interruption, call: CallHandle | undefined): NovaError {
  const fate = call?.fate() ?? { may_have_run: true };
  const advice = fate.may_have_run
    ? 'If this call changes something, check whether it took effect before repeating it.'
    : 'This call was not sent.';
  return new NovaError(code, `${cause} ${advice}`, fate);
}

const TOO_MUCH_UNREAD: Interruption = {
  code: 'rate_limited',
  cause: 'This answer was dropped, because the connection has too many answers waiting unread.',
};

/** The error that takes the place of an answer for which there is no room. The gate hears that it was lost. */
export function droppedAnswer(call: CallHandle | undefined): NovaError {
  call?.reportDelivery(false);
  return interruptedError(TOO_MUCH_UNREAD, call);
}
