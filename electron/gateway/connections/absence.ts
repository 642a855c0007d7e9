import { MINUTE } from '../../../shared/limits.ts';
import type { Store } from '../../store/store.ts';

/** Someone who touches the mouse and leaves again has not caught up, so the absence goes on. */
const BRIEF_RETURN_MS = 2 * MINUTE;

/** Records when the setting `away` went on and off. */
export function noteAbsence(store: Store, now: number): void {
  const absences = store.records('absences');
  const latest = absences.get('latest');
  const { away } = store.settings();
  if (away === (latest?.until === null)) return;
  const goesOn = latest && (latest.until === null || Math.abs(now - latest.until) < BRIEF_RETURN_MS);
  const absence = { since: goesOn ? latest.since : now, until: away ? null : now };
  store.database.tryWrite(() => absences.put({ id: 'latest', ...absence }));
}

/** Nobody could answer a request of this workspace now, so there is no point in holding a call. */
export function isOutOfReach(store: Store, workspaceId: string): boolean {
  return store.settings().away && store.phones.in(workspaceId).length === 0;
}
