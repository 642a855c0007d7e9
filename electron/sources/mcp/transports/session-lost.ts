import type { NovaError } from '../../../../shared/errors.ts';
import { TryAgain } from '../../failures.ts';

/** The session ended before the request ran, so the gate can safely send it again on a new session. */
export class SessionLost extends TryAgain {
  constructor({ message, detail }: Pick<NovaError, 'message' | 'detail'>) {
    super({ message, detail: { ...detail, may_have_run: false } });
  }
}

/** Recognises an unknown session from the body, for servers that answer 400 where the protocol asks for 404. */
export function saysSessionIsUnknown(body: string): boolean {
  return /session.?id|(unknown|invalid|no valid) session|session (was )?not found|not initiali[sz]ed/i.test(
    body,
  );
}
