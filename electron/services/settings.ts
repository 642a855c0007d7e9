import type { Backups } from '../housekeeping/backups.ts';
import type { Housekeeping } from '../housekeeping/housekeeping.ts';
import { overviewOf, type OverviewNeeds } from './overview.ts';
import { given, type Service } from './service.ts';

interface Needs extends OverviewNeeds {
  housekeeping: Housekeeping;
  backups: Backups;
  unlockSecrets: () => Promise<void>;
}

const RETENTION = ['detailDays', 'detailMegabytes', 'writeDays'] as const;

export function settingsService(needs: Needs): Service<'settings'> {
  const { store, vault, housekeeping, backups } = needs;
  return {
    get: () => store.settings(),
    async update(fields) {
      const before = store.settings();
      const after = { ...before, ...given(fields) };
      const isShorter = RETENTION.some((field) => after[field] < before[field]);
      // A full disk is a reason to keep less, so a backup that fails does not stop the change.
      if (isShorter && housekeeping.wouldDeleteHistory(after)) await backups.take().catch(() => undefined);
      store.saveSettings({ ...store.settings(), ...given(fields) });
      if (RETENTION.some((field) => fields[field] !== undefined)) await housekeeping.applyRetention();
      return store.settings();
    },
    overview: () => overviewOf(needs),
    async unlockSecrets() {
      await needs.unlockSecrets();
      return vault.status();
    },
  };
}
