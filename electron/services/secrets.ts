import type { Secret } from '../../shared/contract/secrets.ts';
import { NovaError } from '../../shared/errors.ts';
import { freeSecretName } from '../../shared/free-name.ts';
import type { SourceHealth } from '../gateway/upstreams/source-health.ts';
import type { ToolServerDriver } from '../gateway/upstreams/tool-server-driver.ts';
import { isoTime, type Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import { isOfKind } from '../sources/kinds/kinds.ts';
import type { ToolServerPool } from '../sources/mcp/pool.ts';
import type { SourceRecord } from '../sources/types.ts';
import type { SecretRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { collection } from './collection.ts';
import { owned, type Service } from './service.ts';
import { secretsOf } from './source-rules.ts';

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  pool: ToolServerPool;
  health: SourceHealth;
  toolServers: ToolServerDriver;
}

export function secretsService(needs: Needs): Service<'secrets'> {
  const { store, clock, vault, pool, health, toolServers } = needs;

  function usersOf({ id, workspaceId }: SecretRecord): SourceRecord[] {
    return store.sources
      .in(workspaceId)
      .filter((source) => secretsOf(source).some(([, secretId]) => secretId === id));
  }

  function namesOfUsers(secret: SecretRecord): string[] {
    const isForPhone = store.phones.in(secret.workspaceId).some(({ secretId }) => secretId === secret.id);
    return [...usersOf(secret).map(({ name }) => name), ...(isForPhone ? ['a paired phone'] : [])];
  }

  /** A server that refused the old value may never have been listed, so it is tried at once. */
  function tryAgain(source: SourceRecord): void {
    pool.retryNow(source.id);
    if (isOfKind(source, 'mcp') && health.of(source.id)?.problem) toolServers.discoverLater(source);
  }

  function present(secret: SecretRecord): Secret {
    const { id, name, contentType } = secret;
    return {
      id,
      object: 'secret',
      name,
      contentType,
      usedBy: namesOfUsers(secret),
      locked: vault.isLocked(secret),
      createdAt: isoTime(secret.createdAt),
      rotatedAt: isoTime(secret.rotatedAt),
    };
  }

  return {
    ...collection({
      records: store.secrets,
      object: 'secret',
      present,
      remove(secret) {
        const users = namesOfUsers(secret);
        if (users.length > 0) {
          throw new NovaError(
            'secret_in_use',
            `${secret.name} is used by ${users.join(', ')}. Change or delete that first.`,
            { used_by: users },
          );
        }
        store.secrets.delete(secret.id);
      },
    }),

    async create({ name, value, contentType, uniqueName }, { workspaceId }) {
      const sealed = await vault.seal(value);
      return present(
        store.secrets.put({
          id: newId('sec'),
          workspaceId,
          name: uniqueName ? freeSecretName(name, store.secrets.in(workspaceId)) : name,
          contentType,
          sealed,
          createdAt: clock.now(),
          rotatedAt: null,
        }),
      );
    },

    async rotate({ id, value }, actor) {
      owned(store.secrets, 'secret', id, actor);
      const sealed = await vault.seal(value);
      const secret = store.secrets.put({
        ...owned(store.secrets, 'secret', id, actor),
        sealed,
        rotatedAt: clock.now(),
      });
      for (const source of usersOf(secret)) tryAgain(source);
      return present(secret);
    },
  };
}
