import { expect, onTestFinished, test } from 'vitest';
import { decrypt, encrypt, newKey } from '../../electron/vault/cipher.ts';
import type { Keychain } from '../../electron/platform/keychain.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { startTestNova } from '../support/nova.ts';
import { startToolServer } from '../support/tool-server.ts';

const TOKEN = 'crm-token-0123456789';

class TestKeychain implements Keychain {
  key = newKey();
  /** Each request waits for this, as it would for the person's password. */
  open = () => Promise.resolve();

  async wrap(text: string) {
    await this.open();
    return encrypt(this.key, text);
  }

  async unwrap(wrapped: Buffer) {
    await this.open();
    return decrypt(this.key, wrapped);
  }
}

/** One source that needs a secret from the keychain, and one that needs none. */
async function setUp() {
  const keychain = new TestKeychain();
  const tools = [{ name: 'save' }];
  const nova = await startTestNova({ keychain });
  const [crm, notes] = await Promise.all([
    startToolServer({ tools, token: TOKEN }),
    startToolServer({ tools }),
  ]);
  onTestFinished(async () => {
    await Promise.all([nova.close(), crm.close(), notes.close()]);
  });
  const secret = await nova.admin.secrets.create({ name: 'CRM', value: TOKEN });
  await nova.addServer('crm', crm.url, { auth: { type: 'bearer', secretId: secret.id } });
  await nova.addServer('notes', notes.url);
  const { token } = await nova.addConnection({ askBeforeWrites: false });
  const save = (source: string) => nova.clientFor(token).operations.call({ id: `mcp__${source}__save` });
  const problem = async () => (await nova.nova.asPerson('settings.overview', {})).secretProblem;

  async function expectLocked() {
    const requests = crm.requests.length;
    expect(await problem()).toContain('keychain');
    expect((await nova.admin.secrets.get({ id: secret.id })).locked).toBe(true);
    expect(await refusalOf(save('crm'))).toMatchObject({
      code: 'secrets_locked',
      detail: { may_have_run: false },
    });
    expect(crm.requests).toHaveLength(requests);
    await save('notes');
  }

  async function expectOpen() {
    await expect.poll(problem).toBeNull();
    await save('crm');
    expect(crm.calls.at(-1)?.headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(nova.logged).toEqual([]);
  }

  return { nova, keychain, secret, expectLocked, expectOpen };
}

test('with a locked keychain Nova starts, says so, and carries on once it is unlocked', async () => {
  const { nova, keychain, expectLocked, expectOpen } = await setUp();
  keychain.open = () => Promise.reject(new Error('The keychain is locked'));
  await nova.restart();
  await expectLocked();
  expect((await refusalOf(nova.admin.secrets.create({ name: 'New', value: 'new-value' }))).code).toBe(
    'secrets_locked',
  );

  keychain.open = () => Promise.resolve();
  await nova.admin.settings.unlockSecrets();
  await expectOpen();
});

test('a keychain that waits for its password does not hold up the start', async () => {
  const { nova, keychain, expectLocked, expectOpen } = await setUp();
  const password = Promise.withResolvers<void>();
  keychain.open = () => password.promise;
  await nova.restart();
  await expectLocked();
  password.resolve();
  await expectOpen();
});

test('a changed keychain loses no secret, even after new ones were stored under it', async () => {
  const { nova, keychain, expectLocked, expectOpen } = await setUp();
  const original = keychain.key;
  keychain.key = newKey();
  await nova.restart();
  await nova.admin.secrets.create({ name: 'New', value: 'new-value' });
  await expectLocked();

  keychain.key = original;
  nova.nova.wake();
  await expectOpen();
});

test('where the old keychain is gone for good, entering the secret again repairs its source', async () => {
  const { nova, keychain, secret, expectLocked, expectOpen } = await setUp();
  keychain.key = newKey();
  await nova.restart();
  await expectLocked();
  await nova.admin.secrets.rotate({ id: secret.id, value: TOKEN });
  await expectOpen();
});

test('a changed keychain that answers with noise is not taken for damage', async () => {
  const { nova, keychain, expectLocked } = await setUp();
  keychain.unwrap = async () => newKey().toString();
  await nova.restart();
  await expectLocked();
});
