import { NovaError } from '../../shared/errors.ts';
import type { Housekeeping } from '../housekeeping/housekeeping.ts';
import { overviewOf, type OverviewNeeds } from './overview.ts';
import { given, type Service } from './service.ts';

interface Needs extends OverviewNeeds {
  housekeeping: Housekeeping;
  unlockSecrets: () => Promise<void>;
}

const RETENTION = ['detailDays', 'detailMegabytes', 'writeDays'] as const;

export function settingsService(needs: Needs): Service<'settings'> {
  const { store, vault, housekeeping } = needs;
  return {
    get: () => store.settings(),
    async update({ keepHistory, ...fields }) {
      const before = store.settings();
      const after = { ...before, ...given(fields) };
      const isShorter = RETENTION.some((field) => after[field] < before[field]);
      if (keepHistory && isShorter && housekeeping.wouldDeleteHistory(after)) {
        throw new NovaError(
          'invalid_request_error',
          'The shorter retention would delete history for good, so it was not applied.',
          { would_delete_history: true },
        );
      }
      store.saveSettings(after);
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
