import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { weekdays } from '../../shared/contract/working-hours.ts';
import { HOUR, MINUTE } from '../../shared/limits.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';
import { startToolServer } from '../support/tool-server.ts';

const SEND = 'mcp__billing__send_invoice';

/** A way to a loopback port whose open connections can go dead without a word, as they do in sleep. */
async function startLink(port: number) {
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    port: (server.address() as AddressInfo).port,
    goDead: () => sockets.forEach((socket) => socket.unpipe()),
  };
}

test('after a night asleep, in which no timer ran, hours, credit and approvals are as the date says', async () => {
  const workingHours = { timeZone: 'UTC', windows: [{ days: [...weekdays], start: '09:00', end: '17:00' }] };
  const { nova, clock, call, sent, connection } = await gateScene({
    connection: { workingHours, dailyCredits: 2 },
  });
  const ask = async (to: string) => (await refusalOf(call(SEND, { to }))).detail.approval_id;
  const [used, granted, pending] = [await ask('a'), await ask('b'), await ask('c')];
  await nova.admin.approvals.decide({ ids: [used, granted], decision: 'approve' });
  await call(SEND, { to: 'a' });
  const notices: string[] = [];
  nova.nova.events.on('notice', ({ title }) => notices.push(title));

  clock.jump(10 * HOUR);
  expect((await refusalOf(call(SEND, { to: 'b' }))).detail.next_allowed_at).toBe('2027-03-11T09:00:00.000Z');
  clock.jump(14 * HOUR);
  nova.nova.wake();

  const statuses = await Promise.all(
    [granted, pending].map(async (id) => (await nova.admin.approvals.get({ id })).status),
  );
  expect(statuses).toEqual(['lapsed', 'expired']);
  expect(notices).toEqual([expect.stringContaining('never sent')]);
  expect(await nova.admin.connections.get({ id: connection.id })).toMatchObject({
    insideHours: true,
    creditsLeft: 2,
  });
  expect((await refusalOf(call(SEND, { to: 'b' }))).code).toBe('approval_required');
  expect(sent()).toEqual(['send_invoice']);
});

test.each(['legacy', 'modern', 'sse'] as const)(
  'after waking, a write does not go into a connection that died in sleep (%s)',
  async (era) => {
    const { nova, clock, call } = await gateScene({ connection: { askBeforeWrites: false } });
    const remote = await toolServerForTest({ tools: billingTools, era });
    const link = await startLink(remote.port);
    const url = remote.url.replace(String(remote.port), String(link.port));
    await nova.addServer('remote', url, {
      transport: remote.registration.transport,
      requestTimeoutMs: 20_000,
    });
    await call('mcp__remote__send_invoice', { to: 'before' });

    link.goDead();
    clock.jump(8 * HOUR);
    nova.nova.wake();
    await call('mcp__remote__send_invoice', { to: 'after' });
    expect(remote.calls.map((sent) => sent.arguments.to)).toEqual(['before', 'after']);
  },
  60_000,
);

test.each(['legacy', 'modern', 'sse'] as const)(
  'a server that comes and goes needs no restart, and its absence costs nothing (%s)',
  async (era) => {
    const { nova, clock, call, connection } = await gateScene({
      connection: { askBeforeWrites: false, dailyCredits: 10 },
    });
    let remote = await startToolServer({ tools: billingTools, era });
    onTestFinished(() => remote.close());
    const { id } = await nova.addServer('remote', remote.url, { transport: remote.registration.transport });
    const send = () => call('mcp__remote__send_invoice');

    for (const notice of [() => clock.advance(10 * MINUTE), () => nova.nova.wake(), () => {}]) {
      await remote.close();
      // A read first, so that no write meets a socket in the instant of its closing.
      expect((await refusalOf(call('mcp__remote__list_invoices'))).code).toBe('upstream_unavailable');
      expect(await refusalOf(send())).toMatchObject({
        code: 'upstream_unavailable',
        detail: { may_have_run: false },
      });
      expect((await nova.admin.toolServers.get({ id })).status).toBe('unavailable');
      await call('mcp__billing__list_invoices');

      remote = await startToolServer({ tools: billingTools, era, port: remote.port });
      notice();
      await expect.poll(send, { timeout: 20_000 }).toHaveProperty('content');
      expect(remote.calls).toHaveLength(1);
      expect((await nova.admin.toolServers.get({ id })).status).toBe('ready');
    }
    expect((await nova.admin.connections.get({ id: connection.id })).creditsLeft).toBe(7);
    expect(nova.logged).toEqual([]);
  },
  90_000,
);
