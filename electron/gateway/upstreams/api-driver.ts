import { NovaError } from '../../../shared/errors.ts';
import type { Clock } from '../../platform/clock.ts';
import { TryAgain } from '../../sources/failures.ts';
import type { SignIns } from '../../sources/oauth/sign-ins.ts';
import { ApiCaller } from '../../sources/openapi/api-caller.ts';
import type { Outbound } from '../../sources/outbound.ts';
import type { ApiRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { SourceDriver } from './source-driver.ts';
import type { SourceHealth } from './source-health.ts';

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  outbound: Outbound;
  signIns: SignIns;
  catalogue: Catalogue;
  health: SourceHealth;
}

export function apiDriver(needs: Needs): SourceDriver<ApiRecord> {
  const { store, clock, vault, outbound, signIns, catalogue, health } = needs;
  const apis = new ApiCaller({
    clock,
    outbound,
    signIns,
    credentials: vault,
    routesOf(sourceId) {
      const source = store.sources.get(sourceId);
      return source ? catalogue.entry(source).operations : [];
    },
  });
  return {
    problemsWith: (api, operation, args) => apis.problems(api, catalogue.definition(operation), args),
    signedIn: ({ id }) => health.noteReady(id),
    async send(api, call, caller) {
      try {
        const result = await apis.call(api, call, caller);
        health.noteReady(api.id);
        return result;
      } catch (error) {
        const isFinal = error instanceof NovaError && !(error instanceof TryAgain);
        if (isFinal && /^upstream_(unavailable|auth_required)$/.test(error.code))
          health.noteFailure(api.id, error);
        throw error;
      }
    },
  };
}
