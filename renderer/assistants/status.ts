import type { Connection } from '../../shared/contract/connections.ts';
import { isElsewhere, moment } from '../../shared/moments.ts';
import type { Labelled } from '../ui/marks.tsx';
import type { Link } from './links.ts';

export const AWAITED: Labelled = { label: 'Waiting for its first request', tone: 'accent' };

/** Whether the assistant could act right now, and if not, why. */
export function statusOf(connection: Connection, link: Link | undefined): Labelled {
  if (link?.problem) return { label: 'Needs connecting again', tone: 'warn' };
  if (connection.paused) return { label: 'Paused', tone: 'warn' };
  if (!connection.insideHours) {
    const { nextAllowedAt, workingHours } = connection;
    // The zone is named only if the hours have another, and in few words, since this stands in a row.
    const whose = workingHours && isElsewhere(workingHours.timeZone) ? ' your time' : '';
    return {
      label: nextAllowedAt ? `Off hours until ${moment(nextAllowedAt)}${whose}` : 'Off hours',
      tone: 'neutral',
    };
  }
  if (connection.creditsLeft === 0) return { label: 'Out of credit today', tone: 'warn' };
  if (!connection.lastSeenAt) return AWAITED;
  return { label: `Last seen ${moment(connection.lastSeenAt)}`, tone: 'good' };
}
