import type { Housekeeping } from '../housekeeping/housekeeping.ts';
import { overviewOf, type OverviewNeeds } from './overview.ts';
import { given, type Service } from './service.ts';

interface Needs extends OverviewNeeds {
  housekeeping: Housekeeping;
  unlockSecrets: () => Promise<void>;
}

export function settingsService(needs: Needs): Service<'settings'> {
  const { store, vault, housekeeping } = needs;
  return {
    get: () => store.settings(),
    async update(fields) {
      store.saveSettings({ ...store.settings(), ...given(fields) });
      if ((fields.detailDays ?? fields.detailMegabytes ?? fields.writeDays) !== undefined)
        await housekeeping.applyRetention();
      return store.settings();
    },
    overview: () => overviewOf(needs),
    async unlockSecrets() {
      await needs.unlockSecrets();
      return vault.status();
    },
  };
}
