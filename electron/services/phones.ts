import { PAIRING_NOTICE, type Phone } from '../../shared/contract/phones.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import { REPLY_PREFIX, type Topics } from '../phones/paired-phone.ts';
import type { Phones } from '../phones/phones.ts';
import { isoTime, type Clock } from '../platform/clock.ts';
import { newId, newToken } from '../platform/ids.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { PhoneRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { collection } from './collection.ts';
import { owned, type Service } from './service.ts';

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  outbound: Outbound;
  phones: Phones;
}

/** The address goes into every button, so it must hold no credential. */
function serverAt(address: string): string {
  const { origin, pathname, username, password, search, hash } = new URL(address);
  if (username || password || search || hash)
    throw invalidField('server', 'must be the server’s address alone, such as https://ntfy.example.com');
  return origin + pathname.replace(/\/+$/, '');
}

export function phonesService({ store, clock, vault, outbound, phones }: Needs): Service<'phones'> {
  function present({ id, server, secretId, allowPrivateNetwork, createdAt }: PhoneRecord): Phone {
    const { problem } = phones.get(id);
    return {
      id,
      object: 'phone',
      server,
      secretId,
      allowPrivateNetwork,
      problem,
      createdAt: isoTime(createdAt),
    };
  }

  return {
    ...collection({ records: store.phones, object: 'phone', present }),

    async create(fields, { workspaceId }) {
      await outbound.checkUrl(fields.server, fields, 'server');
      const server = serverAt(fields.server);
      const topics: Topics = { requests: newToken(), replies: newToken(REPLY_PREFIX) };
      const sealed = await vault.seal(JSON.stringify(topics));
      if (fields.secretId !== null && !store.secrets.getIn(workspaceId, fields.secretId))
        throw invalidField('secretId', 'there is no secret with that id');
      const record = {
        id: newId('phone'),
        workspaceId,
        ...fields,
        server,
        sealed,
        published: {},
        createdAt: clock.now(),
      };
      return {
        ...present(store.phones.put(record)),
        subscribeUrl: `${server}/${topics.requests}`,
        notice: PAIRING_NOTICE,
      };
    },

    async test({ id }, actor) {
      const record = owned(store.phones, 'phone', id, actor);
      await phones
        .get(id)
        .test(record)
        .catch((error: unknown) => {
          const isUnreachable = error instanceof NovaError && error.code.startsWith('upstream_');
          throw isUnreachable
            ? new NovaError('service_unavailable', vault.mask(record.workspaceId, error.message))
            : error;
        });
      return present(record);
    },
  };
}
