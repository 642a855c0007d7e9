// What the parts do together when Nova starts, wakes and stops.
import { SECOND } from '../../shared/limits.ts';
import { firstWorkspace } from '../gateway/connections/workspaces.ts';
import type { CancelTimer } from '../platform/clock.ts';
import { isOfKind } from '../sources/kinds/kinds.ts';
import type { Parts } from './parts.ts';
import { followAbsence, reactToChanges } from './reactions.ts';

/** Servers are connected to a moment after the start, so that the first calls do not queue behind them. */
const RESUME_AFTER_MS = 2 * SECOND;

/** Returns a function that cancels the delayed connecting to sources. */
export function startParts(parts: Parts, { isRestored }: { isRestored: boolean }): CancelTimer {
  const { store, clock, activity, approvals, housekeeping, upstreams } = parts;
  reactToChanges(parts);
  firstWorkspace(store, clock);
  approvals.settle();
  followAbsence(parts);
  parts.keptResults.markInterrupted();
  parts.plans.markInterrupted();
  for (const key of activity.interruptedWrites) approvals.noteUncertain(key);
  // An approval that is open in the backup may have been used since the backup was taken.
  if (isRestored) approvals.withdraw(() => true);
  // A try ended with the window that waited for it.
  approvals.withdraw(({ isTrial = false }) => isTrial);
  housekeeping.schedule();
  parts.phones.update();
  return clock.after(RESUME_AFTER_MS, () => upstreams.resume());
}

/** Whether the services must load at the start, to resume reading API documents or update assistants' configs. */
export function hasWorkToResume({ store }: Parts): boolean {
  const hasApis = store.sources.all().some((source) => isOfKind(source, 'api'));
  return hasApis || store.records('assistant_links').all().length > 0;
}

/** Tries again to unlock the vault's keys. If any opens, retries the sources and refreshes the windows. */
export async function unlockSecrets(parts: Parts, unlocking = parts.vault.unlock()): Promise<void> {
  if (!(await unlocking)) return;
  parts.catalogue.maskAnew();
  parts.pool.retryNow();
  parts.phones.tryNow();
  for (const resource of ['secrets', 'settings', 'toolServers', 'apis'] as const)
    parts.events.emit('changed', resource);
}

/** Call after sleep or a network change, when timers are late and sockets may be dead. */
export function wakeParts(parts: Parts): void {
  parts.outbound.networkChanged();
  parts.pool.retryNow();
  parts.approvals.settle();
  parts.phones.tryNow();
  parts.housekeeping.schedule();
  unlockSecrets(parts).catch(parts.explain);
  for (const resource of ['connections', 'settings'] as const) parts.events.emit('changed', resource);
}

/** The first step of a shutdown. Calls that the shutdown cuts off then stay `running`, and later count as interrupted. */
export function stopRecording({
  phones,
  housekeeping,
  approvals,
  requestPreviews,
  jobs,
  observer,
  activity,
}: Parts): void {
  for (const part of [phones, housekeeping, approvals, requestPreviews, jobs, observer, activity])
    part.close();
}
