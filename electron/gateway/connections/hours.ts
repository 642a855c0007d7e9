import { isInsideHours, nextClosing, nextOpening } from '../../../shared/policy/working-hours.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';

/** A connection's working hours, with any extension that the person has given. */

/** When the extension ends, or null if there is none or it is over. */
export function extensionOf({ hoursExtendedUntil }: ConnectionRecord, now: number): number | null {
  return hoursExtendedUntil !== null && now < hoursExtendedUntil ? hoursExtendedUntil : null;
}

export function isAtWork(connection: ConnectionRecord, now: number): boolean {
  const { workingHours, hoursExtendedFrom } = connection;
  if (!workingHours || isInsideHours(workingHours, now)) return true;
  // A clock that was turned back must not stretch the extension.
  return extensionOf(connection, now) !== null && now >= (hoursExtendedFrom ?? now);
}

export function hoursSay(
  connection: ConnectionRecord,
  readOnly: boolean,
  now: number,
): 'allow' | 'ask' | 'refuse' {
  if (isAtWork(connection, now)) return 'allow';
  const outside = connection.workingHours?.outside;
  if (outside === 'ask') return 'ask';
  return outside === 'reads-only' && readOnly ? 'allow' : 'refuse';
}

export function nextAllowedAt({ workingHours }: ConnectionRecord, now: number): number | null {
  return workingHours && nextOpening(workingHours, now);
}

/** When the current working period ends, including any extension. Null if it never ends. */
export function workEndsAt(connection: ConnectionRecord, now: number): number | null {
  const { workingHours } = connection;
  const from = extensionOf(connection, now) ?? now;
  if (!workingHours) return null;
  return isInsideHours(workingHours, from) ? nextClosing(workingHours, from) : from;
}
