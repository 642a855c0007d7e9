import manifest from '../../package.json' with { type: 'json' };
import type { Overview } from '../../shared/contract/settings.ts';
import { isAtWork, nextAllowedAt, workEndsAt } from '../gateway/gate/hours.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { manages } from '../gateway/grants.ts';
import { isoTime } from '../platform/clock.ts';
import { healthOf } from './source-views.ts';

/** The state of the whole app, across workspaces. */
export function overviewOf(gateway: Gateway): Overview {
  const { store, clock, vault, approvals, consents, url, dataDir } = gateway;
  const now = clock.now();
  const assistants = store.connections.all().filter((connection) => !manages(connection));
  const turns = assistants.flatMap(
    (it) => (isAtWork(it, now) ? workEndsAt(it, now) : nextAllowedAt(it, now)) ?? [],
  );
  const { recovery } = store;
  return {
    version: manifest.version,
    url,
    dataDir,
    paused: store.settings().paused,
    pendingApprovals: approvals.pending().length,
    pendingConsents: consents.pending().length,
    assistants: assistants.map((connection) => {
      const { id, workspaceId, name, paused, workingHours } = connection;
      return {
        id,
        workspaceId,
        name,
        paused,
        hasHours: workingHours !== null,
        insideHours: isAtWork(connection, now),
      };
    }),
    hoursChangeAt: turns.length > 0 ? isoTime(Math.min(...turns)) : null,
    troubledSources: store.sources.all().flatMap((source) => {
      const { id, workspaceId, name } = source;
      const health = healthOf(gateway, source);
      return health && health.status !== 'ready'
        ? { id, workspaceId, name, problem: health.problem ?? '' }
        : [];
    }),
    ...vault.status(),
    storageProblem: store.database.problem?.message ?? null,
    recovery: recovery && {
      damagedFile: recovery.damagedFile,
      backup: recovery.backup && { file: recovery.backup.file, takenAt: isoTime(recovery.backup.takenAt) },
    },
  };
}
