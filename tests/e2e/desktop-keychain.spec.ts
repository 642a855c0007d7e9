import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addNotes, READ, route, SECRET, test } from '../support/desktop-scenes.ts';
import { filesHolding } from '../support/files.ts';
import { onLinux } from '../support/desktop-session.ts';
import { expect, type LaunchedNova } from '../support/electron.ts';
import { connectClient, errorOf } from '../support/mcp-client.ts';

test.skip(!onLinux, 'Only on Linux can a test have a real keychain of its own.');

async function read(nova: LaunchedNova, token: string) {
  const client = await connectClient(nova.url, token);
  return client.callTool({ name: READ, arguments: {} }).finally(() => client.close());
}

const overviewOf = async (nova: LaunchedNova) =>
  (await route(await nova.mainWindow(), 'settings.overview')).value;

test('a keychain that is locked or replaced is reported, and loses no secret', async ({
  launch,
  session,
  notes,
}) => {
  const first = await launch();
  const { token } = await addNotes(first.admin, notes, { withSecret: true });
  expect(await overviewOf(first)).toMatchObject({ secretProtection: 'keychain', secretProblem: null });
  await first.quit();
  expect(filesHolding(session.home, SECRET)).toEqual([]);

  const expectLockedOut = async () => {
    const nova = await launch();
    expect(errorOf(await read(nova, token)).message).toMatch(/keychain/i);
    expect((await overviewOf(nova)).secretProblem).toMatch(/keychain/i);
    await nova.quit();
  };
  await test.step('locked', async () => {
    await session.lockKeychain();
    await expectLockedOut();
  });

  const keyrings = join(session.home, '.local/share/keyrings');
  await test.step('replaced', async () => {
    await session.stopKeychain();
    renameSync(keyrings, `${keyrings}.old`);
    await session.startKeychain();
    await expectLockedOut();
  });

  await session.stopKeychain();
  rmSync(keyrings, { recursive: true });
  renameSync(`${keyrings}.old`, keyrings);
  await session.startKeychain();
  expect((await read(await launch(), token)).isError).toBeFalsy();
  expect(notes.calls.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${SECRET}`]);
});

test('with no keychain, a secret goes under a key file only once the person agrees', async ({ launch }) => {
  const nova = await launch({ keychain: false });
  const save = () => nova.admin.secrets.create({ name: 'notes', value: SECRET });
  await expect(save()).rejects.toMatchObject({ code: 'key_file_consent_required' });
  await nova.admin.settings.update({ allowKeyFile: true });
  await save();
  expect((await overviewOf(nova)).secretProtection).toBe('key-file');
});
