import type { Connection } from '../../shared/contract/connections.ts';
import type { Labelled } from '../ui/marks.tsx';
import { moment } from '../ui/words.ts';

/** Whether the assistant could act right now, and if not, why. */
export function statusOf(connection: Connection): Labelled {
  if (connection.paused) return { label: 'Paused', tone: 'warn' };
  if (!connection.insideHours) {
    const { nextAllowedAt } = connection;
    return {
      label: nextAllowedAt ? `Off hours until ${moment(nextAllowedAt)}` : 'Off hours',
      tone: 'neutral',
    };
  }
  if (connection.creditsLeft === 0) return { label: 'Out of credit today', tone: 'warn' };
  if (!connection.lastSeenAt) return { label: 'Waiting for its first request', tone: 'accent' };
  return { label: `Last seen ${moment(connection.lastSeenAt)}`, tone: 'good' };
}
