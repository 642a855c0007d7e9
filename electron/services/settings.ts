import type { Gateway } from '../gateway/gateway.ts';
import { overviewOf } from './overview.ts';
import { given, type Service } from './service.ts';

export function settingsService(gateway: Gateway): Service<'settings'> {
  const { store, vault, housekeeping } = gateway;
  return {
    get: () => store.settings(),
    async update(fields) {
      store.saveSettings({ ...store.settings(), ...given(fields) });
      if ((fields.detailDays ?? fields.detailMegabytes ?? fields.writeDays) !== undefined)
        await housekeeping.prune();
      return store.settings();
    },
    overview: () => overviewOf(gateway),
    async unlockSecrets() {
      await gateway.unlockSecrets();
      return vault.status();
    },
  };
}
