import { NovaError } from '../../../shared/errors.ts';

/** The session was gone before the request could run, so a new one may safely take it. */
export class SessionLost extends NovaError {
  constructor({ message, detail }: Pick<NovaError, 'message' | 'detail'>) {
    super('upstream_unavailable', message, { ...detail, may_have_run: false });
  }
}

/** For servers that answer 400 where the protocol asks for 404. */
export function saysSessionIsUnknown(body: string): boolean {
  return /session.?id|(unknown|invalid|no valid) session|session (was )?not found|not initiali[sz]ed/i.test(
    body,
  );
}
