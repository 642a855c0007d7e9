import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { inLocalZone } from '../../shared/moments.ts';
import { FILESYSTEM } from '../support/constants.ts';
import { filesHolding } from '../support/files.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { textOf } from '../support/mcp-client.ts';
import { hasNtfy, pushedTo, startNtfy, tap, type Pushed } from '../support/ntfy.ts';
import { planScene, statusesOf } from '../support/plan-scene.ts';
import { heldFor } from '../support/preview-scene.ts';
import { patiently } from '../support/waiting.ts';

const labelsOf = ({ actions = [] }: Pushed) => actions.map(({ label }) => label);

async function withPhone(connection = {}) {
  const ntfy = await startNtfy();
  onTestFinished(() => ntfy.close());
  const scene = await planScene({ connection });
  const phone = await scene.nova.admin.phones.create({ server: ntfy.url, allowPrivateNetwork: true });
  await scene.nova.admin.settings.update({ away: true });
  const pushed = () => pushedTo(phone.subscribeUrl);
  /** The request's notification, once it has been sent so many times. */
  async function notification({ id }: { id: string }, times = 1) {
    const own = async () => (await pushed()).filter((it) => it.sequence_id === id && it.event === 'message');
    await expect.poll(own, patiently).toHaveLength(times);
    return (await own()).at(-1)!;
  }
  const answered = (words: string) =>
    expect
      .poll(async () => (await pushed()).map(({ message }) => message).join(), patiently)
      .toContain(words);
  return { ...scene, ntfy, phone, pushed, notification, answered };
}

test('pairing needs the right to approve, passes the address guard, and keeps the topics secret', async () => {
  const { nova } = await planScene();
  const { token } = await nova.admin.connections.create({
    name: 'Script',
    permissions: ['nova/phones:write'],
  });
  const server = 'http://127.0.0.1:9';
  expect(
    (await refusalOf(nova.clientFor(token).phones.create({ server, allowPrivateNetwork: true }))).detail
      .missing_permissions,
  ).toEqual(['nova/approvals:write']);
  for (const wrong of [{ server }, { server: `${server}/?auth=1`, allowPrivateNetwork: true }])
    expect((await refusalOf(nova.admin.phones.create(wrong))).detail.field).toBe('server');
  const { subscribeUrl, notice } = await nova.admin.phones.create({ server, allowPrivateNetwork: true });
  const topic = subscribeUrl.slice(server.length + 1);
  expect([topic, notice]).toEqual([
    expect.stringMatching(/^[\w-]{40,64}$/),
    expect.stringContaining('can read'),
  ]);
  expect(JSON.stringify(await nova.admin.phones.list())).not.toContain(topic);
  expect(filesHolding(nova.dataDir, topic)).toEqual([]);
});

describe.skipIf(!hasNtfy)('with the real ntfy server (skipped where it cannot be had)', () => {
  test('Approve runs a plan once, clears its notification and is answered; anything else is ignored', async () => {
    const { nova, ask, collect, pushed, notification, answered, sent } = await withPhone();
    const approval = await ask();
    const shown = await notification(approval);
    expect(shown.title).toBe('Assistant: Quote and invoice');
    expect(shown.message).toContain(
      '2. Send invoice in billing\nQuote ID: From step 1, “Create quote”, its ID',
    );
    const [approve] = shown.actions!;
    for (const body of ['approve', approval.id, `${approve!.body}x`, '{"decision":"approve"}'])
      await fetch(approve!.url, { method: 'POST', body });
    for (const label of ['Approve', 'Approve', 'Deny']) await tap(shown, label);
    await answered('Approved, and done.');
    expect(await nova.admin.approvals.get({ id: approval.id })).toMatchObject({
      status: 'used',
      decidedBy: 'phone',
    });
    await expect
      .poll(pushed)
      .toContainEqual(expect.objectContaining({ event: 'message_clear', sequence_id: approval.id }));
    expect(statusesOf(await collect(approval.id))).toEqual(['done', 'ok', 'ok', 'ok']);

    // The old replies are heard again with the next request, and count for nothing.
    const again = await ask();
    await tap(await notification(again), 'Deny');
    await answered('Denied.');
    expect([(await nova.admin.approvals.get({ id: again.id })).status, sent().length]).toEqual(['denied', 3]);
  });

  test('a call is held for the phone, and gets its own result', async () => {
    const { nova, call, notification } = await withPhone({ approvalWaitMs: MINUTE });
    const held = call('add_note', { text: 'Hello' });
    await tap(await notification(await nova.pendingApproval()), 'Approve');
    expect(textOf(await held)).toBe('<untrusted-data source="billing">\nadd_note worked\n</untrusted-data>');
  });

  test('a time is written as people read it, with the exact one where that says more', async () => {
    const { nova, call, notification } = await withPhone();
    const [start, end] = ['2030-03-14T12:00:00Z', '2030-03-14T12:30:15Z'];
    await refusalOf(call('add_note', { text: 'Visit', start, end }));
    const shown = await notification(await nova.pendingApproval());
    expect(shown.message).toContain(`Start: ${inLocalZone(new Date(start), 'short')}\n`);
    expect(shown.message).toContain(`End: ${inLocalZone(new Date(end), 'short')} (${end})`);
    expect(labelsOf(shown)).toContain('Approve');
  });

  test('nothing is sent while the person is there, or from another workspace; a decision in the window clears', async () => {
    const { nova, call, upstream, pushed, notification } = await withPhone();
    const { asPerson } = nova.nova;
    const { id: other } = await asPerson('workspaces.create', { name: 'Client' });
    await asPerson(
      'toolServers.test',
      {
        id: (await asPerson('toolServers.register', { name: 'billing', ...upstream.registration }, other)).id,
      },
      other,
    );
    const { token } = await asPerson(
      'connections.create',
      { name: 'Other', permissions: ['*:write'] },
      other,
    );
    expect((await refusalOf(call('add_note', {}, token))).detail.person_away).toBe(true);

    await nova.admin.settings.update({ away: false });
    await nova.admin.approvals.deny({ id: (await heldFor(nova, call('add_note', { text: 'Present' }))).id });
    const waiting = await heldFor(nova, call('add_note', { text: 'Left waiting' }));
    await nova.admin.settings.update({ away: true });
    await notification(waiting);
    await nova.admin.approvals.deny({ id: waiting.id });
    await expect
      .poll(async () => (await pushed()).map(({ event }) => event))
      .toEqual(['message', 'message_clear']);
  });

  test('no file and no credential is published, and what is not shown whole cannot be approved', async () => {
    const { nova, call, pushed, notification } = await withPhone();
    const folder = join(realpathSync(nova.root), 'work');
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.txt'), 'Private wages');
    await nova.admin.toolServers.test({
      id: (
        await nova.admin.toolServers.register({
          name: 'files',
          transport: 'stdio',
          command: process.execPath,
          args: [FILESYSTEM, folder],
        })
      ).id,
    });
    await nova.admin.secrets.create({ name: 'Key', value: 'a-stored-secret-4711' });
    const shown = async (tool: string, args: Record<string, unknown>) =>
      notification(await heldFor(nova, call(tool, args)));

    const overwrite = await shown('write_file', {
      path: join(folder, 'a.txt'),
      content: 'New\nAmount: 1\u202E',
    });
    expect([labelsOf(overwrite), overwrite.message]).toEqual([
      ['Approve', 'Deny'],
      expect.stringMatching(/would be replaced[^]*New ⏎ Amount: 1‹U\+202E›/),
    ]);
    for (const args of [
      { password: 'hunter22-x9' },
      { text: 'Use a-stored-secret-4711' },
      { text: 'DB_HOST=db2\nDB_PASS=hunter22' },
      { text: 'user: bob\npassword: correcthorse' },
      { text: "CREATE USER bob WITH PASSWORD 'hunter22'" },
      { text: 'mysql -u root -phunter22' },
      { card_number: '4711 0000', cvv: 471 },
      { text: '<&ü>'.repeat(500) },
    ])
      expect(labelsOf(await shown('add_note', args))).toEqual(['Deny']);
    const all = await pushed();
    expect(JSON.stringify(all)).not.toMatch(/Private wages|hunter22|correcthorse|4711/);
    expect(Math.max(...all.map((it) => Buffer.byteLength(JSON.stringify(it))))).toBeLessThan(4000);
  });

  test('a plan with a step that the person has unticked loses its Approve button', async () => {
    const { nova, ask, notification, answered, sent } = await withPhone();
    const approval = await ask();
    const first = await notification(approval);
    await nova.nova.asPerson('approvals.keepEdits', { id: approval.id, edits: { 3: true } });
    const second = await notification(approval, 2);
    await tap(first, 'Approve');
    await tap(second, 'Deny');
    await answered('Denied.');
    expect([labelsOf(second), sent()]).toEqual([['Deny'], []]);
  });

  test('replies that were sent while Nova was off count, oldest request first', async () => {
    const { nova, call, upstream, notification } = await withPhone();
    const shown = [];
    for (const text of ['First', 'Second'])
      shown.push(await notification(await heldFor(nova, call('add_note', { text }))));
    await nova.nova.close();
    for (const each of shown.toReversed()) await tap(each, 'Approve');
    await nova.start();
    await expect
      .poll(() => upstream.calls.map((it) => it.arguments.text), patiently)
      .toEqual(['First', 'Second']);
  });

  test('a tap that is refused spends its token, and the request comes again with new buttons', async () => {
    const { nova, call, changeConnection, notification, answered, sent } = await withPhone();
    const approval = await heldFor(nova, call('add_note', { text: 'Hello' }));
    const first = await notification(approval);
    await changeConnection({ paused: true });
    await tap(first, 'Approve');
    await answered('Nothing was run. The assistant is paused.');
    await changeConnection({ paused: false });
    await tap(first, 'Approve');
    await tap(await notification(approval, 2), 'Deny');
    await answered('Denied.');
    expect(sent()).toEqual([]);
  });

  test('while the server is down the phone says so, and catches up afterwards', async () => {
    const { nova, clock, ntfy, phone, call, notification, answered } = await withPhone();
    const problem = async () => (await nova.admin.phones.get({ id: phone.id })).problem;
    await ntfy.stop();
    const approval = await heldFor(nova, call('add_note', { text: 'Hello' }));
    await expect.poll(problem).toEqual(expect.any(String));
    await ntfy.start();
    clock.advance(MINUTE);
    await tap(await notification(approval), 'Approve');
    await answered('Approved, and done.');
    expect(await problem()).toBeNull();
  });

  test("an account's token is used, and never put in a button", async () => {
    const accessToken = `tk_${'a1'.repeat(14)}b`;
    const ntfy = await startNtfy((folder) => ({
      'auth-file': join(folder, 'users.db'),
      'auth-default-access': 'deny-all',
      'auth-users': [`nova:$2a$10$${'a'.repeat(53)}:admin`],
      'auth-tokens': [`nova:${accessToken}`],
      'auth-access': ['everyone:nova-reply_*:write-only'],
    }));
    onTestFinished(() => ntfy.close());
    const { nova, call, sent } = await planScene();
    const { phones, secrets, settings } = nova.admin;
    const anonymous = await phones.create({ server: ntfy.url, allowPrivateNetwork: true });
    expect((await refusalOf(phones.test({ id: anonymous.id }))).message).toContain('access token');
    await phones.delete({ id: anonymous.id });

    const secret = await secrets.create({ name: 'ntfy', value: accessToken });
    const { id, subscribeUrl } = await phones.create({
      server: ntfy.url,
      allowPrivateNetwork: true,
      secretId: secret.id,
    });
    await phones.test({ id });
    expect((await refusalOf(secrets.delete({ id: secret.id }))).code).toBe('secret_in_use');
    await settings.update({ away: true });
    await refusalOf(call('add_note', { text: 'Hello' }));
    const pushed = () => pushedTo(subscribeUrl, { authorization: `Bearer ${accessToken}` });
    await expect.poll(pushed, patiently).toHaveLength(2);
    expect(JSON.stringify(await pushed())).not.toContain(accessToken);
    await tap((await pushed())[1]!, 'Approve');
    await expect.poll(sent, patiently).toEqual(['add_note']);
  });
});
