import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';
import { openApi, parameter, startApiServer } from '../support/api-server.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { errorOf, jsonOf, textOf } from '../support/mcp-client.ts';
import { planScene, statusesOf } from '../support/plan-scene.ts';
import { heldFor, lookedUp } from '../support/preview-scene.ts';
import { startWithProjects } from '../support/project-scene.ts';

const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);
const note = { text: 'Hello' };

describe('approve and run', () => {
  test.for(['waiting', 'repeating'])(
    'the result outlasts a restart and six days, and %s collects it once',
    async (how) => {
      const { nova, clock, call, collect, requests, sent } = await planScene({
        connection: { dailyCredits: 1 },
      });
      const { id } = await heldFor(nova, call('add_note', note));
      expect(await requests()).toEqual([
        { approval_id: id, status: 'pending', operation_id: 'mcp__billing__add_note' },
      ]);
      const ran = await nova.admin.approvals.approve({ id, run: true, arguments: { text: 'Hi' } });
      expect(ran).toMatchObject({ status: 'used', outcome: { status: 'ok', awaitsPickUp: true } });
      clock.jump(6 * DAY);
      await nova.restart();
      await nova.gateway.housekeeping.round();
      expect(await requests()).toMatchObject([{ approval_id: id, status: 'used' }]);

      const text = textOf(await (how === 'waiting' ? collect(id) : call('add_note', note)));
      expect(text).toMatch(/^<untrusted-data source="billing">\nadd_note worked/);
      expect(text).toContain(ran.outcome!.startedAt);
      expect(text).toContain('"changed_to":"Hi"');
      expect(await requests()).toEqual([]);
      expect((await refusalOf(collect(id))).code).toBe('approval_closed');
      expect((await refusalOf(call('add_note', note))).code).toBe('approval_required');
      expect([sent(), (await nova.admin.activity.list({ write: true })).data.length]).toEqual([
        ['add_note'],
        1,
      ]);
    },
  );

  test('a pause is reported to the person while the call is still held, and the request goes on waiting', async () => {
    const { nova, call, changeConnection } = await planScene({ connection: { approvalWaitMs: MINUTE } });
    const held = call('add_note', note);
    const { id } = await nova.pendingApproval();
    await changeConnection({ paused: true });
    expect((await refusalOf(nova.admin.approvals.approve({ id, run: true }))).code).toBe('connection_paused');
    await changeConnection({ paused: false });
    await nova.admin.approvals.approve({ id, run: true });
    expect(textOf(await held)).toContain('add_note worked');
  });

  test('a result is kept for seven days, and for its own assistant alone', async () => {
    const { nova, clock, call, requests } = await planScene();
    const { id } = await heldFor(nova, call('add_note', note));
    await nova.admin.approvals.approve({ id, run: true });
    const { token } = await nova.addConnection({ approvalWaitMs: 0 });
    expect((await refusalOf(call('wait_for_approval', { approval_id: id }, token))).code).toBe(
      'approval_not_found',
    );
    expect((await refusalOf(call('add_note', note, token))).code).toBe('approval_required');
    clock.jump(7 * DAY + MINUTE);
    expect(await requests()).toEqual([]);
  });

  test('an identical call that comes during the run waits for it, though a rule would let it through', async () => {
    const { nova, connection, answers, call, sent } = await planScene();
    const slow = Promise.withResolvers<string>();
    answers.add_note = () => slow.promise;
    await nova.nova.asPerson('approvals.approve', {
      id: (await heldFor(nova, call('add_note', note))).id,
      run: true,
    });
    await nova.admin.rules.create({ connectionId: connection.id, operationIds: ['*'] });
    const repeat = call('add_note', note);
    await expect.poll(async () => (await nova.admin.activity.list()).data[0]!.stage).toBe('shared');
    slow.resolve('Noted');
    expect([textOf(await repeat), sent()]).toEqual([expect.stringContaining('Noted'), ['add_note']]);
  });

  test.for([0, HOUR])(
    'closed hours are no obstacle, with a wait of %i ms, and a pause is',
    async (approvalWaitMs) => {
      const workingHours = {
        timeZone: 'UTC',
        windows: [{ days: ['wed' as const], start: '09:00', end: '17:30' }],
      };
      const { nova, clock, call, collect, changeConnection, sent } = await planScene({
        at: '2027-03-10T17:29:00Z',
        connection: { workingHours, approvalWaitMs, jobAfterMs: 2 * HOUR },
      });
      const first = call('add_note', note).catch((error) => error);
      const { id } = await nova.pendingApproval();
      if (approvalWaitMs === 0) await first;
      clock.jump(6 * MINUTE);
      if (approvalWaitMs === 0) {
        await changeConnection({ paused: true });
        expect((await refusalOf(nova.admin.approvals.approve({ id, run: true }))).code).toBe(
          'connection_paused',
        );
        await changeConnection({ paused: false });
      }
      await nova.admin.approvals.approve({ id, run: true });
      expect(textOf(await (approvalWaitMs === 0 ? collect(id) : first))).toContain('add_note worked');
      expect([(await refusalOf(call('add_note', note))).code, sent()]).toEqual([
        'agent_outside_working_hours',
        ['add_note'],
      ]);
    },
  );

  test('a cancelled call is never run, unless its assistant asks again', async () => {
    const { nova, mcp, call, sent } = await planScene({ connection: { approvalWaitMs: HOUR } });
    const cancel = new AbortController();
    const held = (await mcp())
      .callTool({ name: 'mcp__billing__add_note', arguments: note }, { signal: cancel.signal })
      .catch(() => {});
    const { id } = await nova.pendingApproval();
    cancel.abort();
    await held;
    await expect.poll(async () => (await nova.admin.approvals.get({ id })).cancelled).toBe(true);
    await nova.restart();
    expect(await nova.admin.approvals.approve({ id, run: true })).toMatchObject({
      status: 'approved',
      outcome: null,
    });
    await nova.admin.approvals.run({ id });
    expect(sent()).toEqual([]);
    await call('add_note', note);
    expect(sent()).toEqual(['add_note']);
  });

  test('a call that was held when Nova stopped is not a cancelled one', async () => {
    const { nova, call, sent } = await planScene({ connection: { approvalWaitMs: HOUR } });
    void call('add_note', note).catch(() => {});
    const { id } = await nova.pendingApproval();
    await nova.restart();
    await nova.admin.approvals.approve({ id, run: true });
    expect(sent()).toEqual(['add_note']);
  });

  test('several run oldest first, plans among them', async () => {
    const { nova, call, ask, collect, upstream } = await planScene();
    const ids = [
      (await heldFor(nova, call('add_note', { text: 'First' }))).id,
      (await ask()).id,
      (await heldFor(nova, call('add_note', { text: 'Last' }))).id,
    ];
    await nova.admin.approvals.decide({ ids: ids.toReversed(), decision: 'approve', run: true });
    expect(upstream.calls.map((it) => it.arguments.text ?? it.name)).toEqual([
      'First',
      'create_quote',
      'send_invoice',
      'Done',
      'Last',
    ]);
    expect(statusesOf(await collect(ids[1]!))).toEqual(['done', 'ok', 'ok', 'ok']);
  });

  test('a run that could not go keeps its yes, and one that a restart cut off is not sent again', async () => {
    const { nova, answers, call, collect, upstream, sent } = await planScene();
    const { id } = await heldFor(nova, call('add_note', note));
    upstream.setToken('another');
    expect(await nova.admin.approvals.approve({ id, run: true })).toMatchObject({
      status: 'approved',
      notSentBecause: 'upstream_auth_required',
      outcome: null,
    });
    upstream.setToken(undefined);
    await nova.restart();
    answers.add_note = () => new Promise(() => {});
    await nova.nova.asPerson('approvals.run', { id });
    await expect.poll(sent).toHaveLength(1);
    await nova.restart();
    expect((await refusalOf(collect(id))).detail.may_have_run).toBe(true);
    expect([(await heldFor(nova, call('add_note', note))).why, sent()]).toEqual([
      'uncertain_write',
      ['add_note'],
    ]);
  });

  test('it asks again if a record has changed at its source', async () => {
    const { nova, call } = await planScene();
    const api = await startApiServer();
    onTestFinished(() => api.close());
    const order = { id: 'ord_1001', status: 'open' };
    api.respond = (response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(order));
    const parameters = [parameter('path', 'order_id', { required: true })];
    const requestBody = { content: { 'application/json': { schema: { type: 'object' } } } };
    const document = openApi({
      '/orders/{order_id}': { parameters, get: {}, patch: { operationId: 'update_order', requestBody } },
    });
    const added = await nova.admin.apis.register({
      name: 'shop',
      baseUrl: api.url,
      allowPrivateNetwork: true,
      document,
    });
    await expect.poll(async () => (await nova.admin.apis.get({ id: added.id })).status).toBe('ready');
    const { id } = await lookedUp(
      nova,
      await heldFor(nova, call('update_order', { order_id: 'ord_1001', body: { status: 'void' } })),
    );
    order.status = 'paid';
    expect((await refusalOf(nova.admin.approvals.approve({ id, run: true }))).code).toBe('changed_since');
    expect(await nova.admin.approvals.get({ id })).toMatchObject({
      status: 'pending',
      preview: { changes: [{ before: 'paid' }] },
    });
    await nova.admin.approvals.approve({ id, run: true });
    expect(api.requests.filter(({ method }) => method === 'PATCH')).toHaveLength(1);
  });

  test('with its session gone, a fresh process starts in the project, and a changed file asks again', async () => {
    const { nova, addLocal, open, acme, bolt } = await startWithProjects({ approvalWaitMs: 0 });
    const { id: serverId } = await addLocal({ name: 'files', args: [FILESYSTEM, '.'] }, { test: false });
    await nova.admin.toolServers.test({ id: serverId, project: acme });
    const path = join(realpathSync(acme), 'prices.txt');
    writeFileSync(path, 'Labor 95');
    const session = await open({ folder: acme });
    const id = String(
      errorOf(await session.call('mcp__files__write_file', { path, content: 'Labor 99' })).detail.approval_id,
    );
    expect((await lookedUp(nova, { id })).processGone).toBe(false);
    await session.client.close();
    writeFileSync(path, 'Labor 97');
    await expect.poll(async () => (await nova.admin.approvals.get({ id })).processGone).toBe(true);

    expect((await refusalOf(nova.admin.approvals.approve({ id, run: true }))).code).toBe('changed_since');
    await nova.admin.approvals.approve({ id, run: true });
    expect(readFileSync(path, 'utf8')).toBe('Labor 99');
    const requestsIn = async (folder: string) =>
      jsonOf(await (await open({ folder })).call('whoami')).requests;
    expect([await requestsIn(bolt), await requestsIn(acme)]).toMatchObject([[], [{ approval_id: id }]]);
  });
});

describe('while the person is away', () => {
  test('a call is answered at once, and its request waits for seven days at most', async () => {
    const { nova, clock, call, collect } = await planScene({ connection: { approvalWaitMs: HOUR } });
    await nova.admin.settings.update({ away: true });
    const { message, detail } = await refusalOf(call('add_note', note));
    expect([detail.person_away, message]).toEqual([true, expect.stringContaining('propose_plan')]);
    expect((await refusalOf(collect(detail.approval_id))).detail.person_away).toBe(true);
    clock.advance(6 * DAY);
    await nova.restart();
    expect((await nova.admin.approvals.get({ id: detail.approval_id })).status).toBe('pending');
    clock.advance(DAY + MINUTE);
    expect((await nova.admin.approvals.get({ id: detail.approval_id })).status).toBe('expired');
  });

  test("a request's time stands still, and goes on when they are back", async () => {
    const { nova, clock, call } = await planScene();
    const { id } = await heldFor(nova, call('add_note', note));
    const statusAfter = async (ms: number, away: boolean) => {
      await nova.admin.settings.update({ away });
      clock.advance(ms);
      return (await nova.admin.approvals.get({ id })).status;
    };
    expect([
      await statusAfter(8 * HOUR, false),
      await statusAfter(2 * DAY, true),
      await statusAfter(3 * HOUR, false),
      await statusAfter(2 * HOUR, false),
    ]).toEqual(['pending', 'pending', 'pending', 'expired']);
  });

  test('the summary has what was changed, what was refused and what waits', async () => {
    const { nova, clock, connection, call, ask } = await planScene();
    const { rules, settings, activity } = nova.admin;
    await rules.create({ connectionId: connection.id, operationIds: ['mcp__billing__add_note'] });
    await call('add_note', { text: 'Before' });
    clock.jump(HOUR);
    await settings.update({ away: true });
    await call('add_note', { text: 'Meanwhile' });
    await call('list_quotes');
    await refusalOf(call('create_quote', { amount: 'much' }));
    const { id } = await ask();
    expect(await activity.summary()).toMatchObject({
      counts: { changed: 1, refused: 1, waiting: 1, reads: 1 },
      changed: [{ subject: 'Meanwhile' }],
      refused: [{ errorCode: 'invalid_arguments' }],
      waiting: [{ id, operationId: 'propose_plan' }],
    });
    expect((await activity.summary({ since: '2027-03-10' })).counts.changed).toBe(2);
  });
});
