import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { novaForTest } from '../support/for-test.ts';

test.each([
  ['gone', (file: string) => rmSync(file)],
  ['emptied', (file: string) => writeFileSync(file, '')],
])(
  'a secret that was entered while the key file was %s still opens once that is put back',
  async (_how, spoil) => {
    const nova = await novaForTest();
    const file = join(nova.dataDir, 'secrets.key');
    const first = await nova.admin.secrets.create({ name: 'first', value: 'first-value' });
    const saved = readFileSync(file);
    spoil(file);
    await nova.restart();
    const second = await nova.admin.secrets.create({ name: 'second', value: 'second-value' });

    writeFileSync(file, saved);
    await nova.restart();
    const values = [first, second].map(({ id }) => nova.gateway.vault.reveal({ secretId: id }));
    expect(values).toEqual(['first-value', 'second-value']);
  },
);
