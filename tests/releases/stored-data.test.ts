import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { migrations } from '../../electron/store/migrations/index.ts';
import { TestClock } from '../support/clock.ts';
import { jsonOf } from '../support/mcp-client.ts';
import { TestNova } from '../support/nova.ts';

const read = (name: string) => readFileSync(join(import.meta.dirname, name), 'utf8');

test.each(migrations.map((_script, index) => index + 1))(
  'a database of format %i opens whole',
  async (format) => {
    const { now, masterKey, token, secret, lists } = JSON.parse(read(`format-${format}.json`));
    const nova = new TestNova();
    mkdirSync(nova.dataDir);
    new Sqlite(join(nova.dataDir, 'nova.db')).exec(read(`format-${format}.sql`)).close();
    await nova.start({ clock: new TestClock(now), masterKey });
    onTestFinished(() => nova.close());

    for (const [resource, items] of Object.entries<object[]>(lists)) {
      expect((await (nova.admin as any)[resource].list()).data, resource).toMatchObject(items);
    }
    expect(nova.gateway.vault.reveal({ secretId: lists.secrets[0].id })).toBe(secret);
    const whoami = jsonOf((await nova.clientFor(token).operations.call({ id: 'whoami' })) as any);
    expect(whoami.connection.id).toBe(lists.connections[0].id);
  },
);
