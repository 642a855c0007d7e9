import { isInsideHours, nextClosing, nextOpening } from '../../../shared/working-hours.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';

/** A connection's working hours, with any extension that the person has given. */

/** When the extension ends, if one is still to run. */
export function extensionOf({ hoursExtendedUntil }: ConnectionRecord, now: number): number | null {
  return hoursExtendedUntil !== null && now < hoursExtendedUntil ? hoursExtendedUntil : null;
}

export function isAtWork(connection: ConnectionRecord, now: number): boolean {
  const { workingHours, hoursExtendedFrom } = connection;
  if (!workingHours || isInsideHours(workingHours, now)) return true;
  // A clock that was turned back must not stretch the extension.
  return extensionOf(connection, now) !== null && now >= (hoursExtendedFrom ?? now);
}

export function nextAllowedAt({ workingHours }: ConnectionRecord, now: number): number | null {
  return workingHours && nextOpening(workingHours, now);
}

/** When the stretch of work that is going on now ends; null if it never does. */
export function workEndsAt(connection: ConnectionRecord, now: number): number | null {
  const { workingHours } = connection;
  const from = extensionOf(connection, now) ?? now;
  if (!workingHours) return null;
  return isInsideHours(workingHours, from) ? nextClosing(workingHours, from) : from;
}
