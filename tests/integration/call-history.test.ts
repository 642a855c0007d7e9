import { describe, expect, test } from 'vitest';
import { HOUR, MiB, MINUTE } from '../../shared/limits.ts';
import { billingTools, gateScene, refusalOf, type SceneOptions } from '../support/gate-scene.ts';
import { eras, errorOf, jsonOf } from '../support/mcp-client.ts';
import { rawClient } from '../support/mcp-scene.ts';
import { Barrier } from '../support/slow-sources.ts';
import { patiently } from '../support/waiting.ts';

const SEND = 'mcp__billing__send_invoice';
const invoice = { to: 'accounts', amount: 120 };
const holding = { connection: { approvalWaitMs: 60_000 } };

async function historyScene(options?: SceneOptions) {
  const scene = await gateScene(options);
  /** Oldest first. */
  const rows = async () => (await scene.nova.admin.activity.list()).data.toReversed();
  return {
    ...scene,
    rows,
    approvals: async () => (await scene.nova.admin.approvals.list()).data.toReversed(),
    ask: async (args = invoice): Promise<string> =>
      (await refusalOf(scene.call(SEND, args))).detail.approval_id,
    untilHeld: (count: number) =>
      expect.poll(async () => (await rows()).filter(({ held }) => held).length, patiently).toBe(count),
  };
}

describe("a call's row", () => {
  test('follows it from held to sent to delivered, and names its approval', async () => {
    const barrier = new Barrier().close();
    const tools = [{ name: 'send_invoice', run: () => barrier.pass().then(() => 'sent') }];
    const { nova, call, rows } = await historyScene({ ...holding, tools });
    const answer = call(SEND, invoice);
    answer.catch(() => {});
    const { id } = await nova.pendingApproval();
    expect(await rows()).toMatchObject([{ stage: 'held', held: true, approvalId: id }]);
    await nova.admin.approvals.approve({ id });
    await barrier.reached;
    expect(await rows()).toMatchObject([{ stage: 'sent', held: false, outcome: 'running' }]);
    barrier.open();
    await answer;
    const delivered = [{ stage: 'delivered', outcome: 'ok', write: true, approvalId: id }];
    await expect.poll(rows, patiently).toMatchObject(delivered);
    await nova.restart();
    expect(await rows()).toMatchObject(delivered);
  });

  test('tells a refused write from one that may have run', async () => {
    const tools = [{ name: 'send_invoice', run: () => scene.upstream.cutConnections() }];
    const scene = await historyScene({ tools, connection: { askBeforeWrites: false, paused: true } });
    await refusalOf(scene.call(SEND, invoice));
    await scene.changeConnection({ paused: false });
    await refusalOf(scene.call(SEND, invoice));
    expect(await scene.rows()).toMatchObject([
      { stage: 'not_sent', errorCode: 'connection_paused', approvalId: null },
      { stage: 'uncertain', errorCode: 'upstream_unavailable', write: true },
    ]);
  });

  test('is uncertain when the assistant hangs up on its answer', async () => {
    const content = [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(16 * MiB) }];
    const tools = [{ name: 'send_invoice', run: () => ({ content }) }];
    const { nova, connection, rows } = await historyScene({ tools, connection: { askBeforeWrites: false } });
    const call = { method: 'tools/call', params: { name: SEND, arguments: invoice } };
    const { body } = await rawClient(nova.url, connection.token).postStateless(call);
    for await (const chunk of body!) if (Buffer.from(chunk).includes('AAAA')) break;
    await expect.poll(rows, patiently).toMatchObject([{ stage: 'uncertain', write: true }]);
  });

  test('counts as a write only for the one of several identical calls that was sent', async () => {
    const { nova, call, rows, sent, untilHeld } = await historyScene(holding);
    const answers = [1, 2, 3].map(() => call(SEND, invoice));
    await untilHeld(3);
    const { id } = await nova.pendingApproval();
    await nova.admin.approvals.approve({ id });
    await Promise.all(answers);
    expect(sent()).toHaveLength(1);
    const shared = { write: false, stage: 'shared', outcome: 'ok', approvalId: id };
    const writeFirst = async () => (await rows()).toSorted((a, b) => Number(b.write) - Number(a.write));
    const expected = [{ write: true, stage: 'delivered', approvalId: id }, shared, shared];
    await expect.poll(writeFirst, patiently).toMatchObject(expected);
    await nova.restart();
    expect(await writeFirst()).toMatchObject(expected);
  });
});

describe('saving a rule', () => {
  const conditions = [{ argument: 'amount', test: 'below' as const, value: 100 }];

  test.for(['from a prompt', 'by itself'])(
    '%s releases the held calls that it covers, and no others',
    async (how) => {
      const { nova, connection, call, rows, approvals, upstream, untilHeld } = await historyScene(holding);
      const other = await nova.addConnection(holding.connection);
      const requests = [[10], [20], [30], [500], [40, other.token]] as const;
      const answers = [];
      for (const [amount, token] of requests) {
        answers.push(call(SEND, { amount }, token).catch((error) => error.code));
        await expect.poll(approvals, patiently).toHaveLength(answers.length);
      }
      await untilHeld(5);

      if (how === 'from a prompt')
        await nova.admin.approvals.approve({ id: (await approvals())[0]!.id, rule: { conditions } });
      else await nova.admin.rules.create({ connectionId: connection.id, operationIds: [SEND], conditions });

      await expect.poll(() => upstream.calls.length, patiently).toBe(3);
      expect((await Promise.all(answers.slice(0, 3))).map(jsonOf)).toEqual(
        [10, 20, 30].map((amount) => ({ amount })),
      );
      const byRule = { status: 'used', decidedBy: 'rule' };
      const first = how === 'from a prompt' ? { status: 'used' } : byRule;
      const pending = { status: 'pending', callerWaiting: true };
      expect(await approvals()).toMatchObject([first, byRule, byRule, pending, pending]);
      const released = { outcome: 'ok', approvedBy: 'rule' };
      expect(await rows()).toMatchObject([
        { outcome: 'ok' },
        released,
        released,
        { held: true },
        { held: true },
      ]);
    },
  );

  test('sends nothing for an assistant that has stopped waiting', async () => {
    const { nova, connection, ask, call, sent } = await historyScene();
    await ask();
    await nova.admin.rules.create({ connectionId: connection.id, operationIds: [SEND] });
    await call('list_invoices');
    expect(sent()).toEqual(['list_invoices']);
  });

  test('leaves a call held that the person wants to be asked about each time', async () => {
    const scene = await historyScene({
      ...holding,
      source: { overrides: { send_invoice: { approval: 'ask' } } },
    });
    scene.call(SEND, invoice).catch(() => {});
    await scene.nova.pendingApproval();
    await scene.nova.admin.rules.create({ connectionId: scene.connection.id, operationIds: [SEND] });
    await scene.call('list_invoices');
    expect(await scene.approvals()).toMatchObject([{ status: 'pending', callerWaiting: true }]);
    expect(scene.sent()).toEqual(['list_invoices']);
  });
});

describe('a held call that no longer needs a yes', () => {
  type Scene = Awaited<ReturnType<typeof historyScene>>;
  const changes: Record<string, (scene: Scene) => unknown> = {
    'its tool is set to Allow': (scene) =>
      scene.changeServer({ overrides: { send_invoice: { approval: 'allow' } } }),
    'its assistant stops asking': (scene) => scene.changeConnection({ askBeforeWrites: false }),
  };

  test.for(Object.entries(changes))('is sent at once when %s', async ([, change]) => {
    const scene = await historyScene(holding);
    const answer = scene.call(SEND, invoice);
    await scene.untilHeld(1);
    await change(scene);
    expect(jsonOf(await answer)).toEqual(invoice);
    expect(await scene.approvals()).toMatchObject([{ status: 'used', decidedBy: null }]);
  });

  test.for(Object.entries(changes))('stays denied for five minutes when %s', async ([, change]) => {
    const scene = await historyScene();
    const id = await scene.ask();
    await change(scene);
    await scene.nova.admin.approvals.deny({ id });
    expect((await refusalOf(scene.call(SEND, invoice))).code).toBe('approval_denied');
    scene.clock.advance(5 * MINUTE);
    expect(jsonOf(await scene.call(SEND, invoice))).toEqual(invoice);
  });

  test('is not sent under a rule after the person has denied it', async () => {
    const { nova, connection, ask, call, sent } = await historyScene();
    const id = await ask();
    await nova.admin.rules.create({ connectionId: connection.id, operationIds: [SEND] });
    await nova.admin.approvals.deny({ id });
    expect((await refusalOf(call(SEND, invoice))).code).toBe('approval_denied');
    expect(sent()).toEqual([]);
  });
});

describe('after the assistant was told that Nova is asking', () => {
  const ASKING = /is asking/;

  test.for(['at once', 'after a restart'])('a denial %s shows in each row of that request', async (when) => {
    const { nova, ask, rows } = await historyScene();
    const id = await ask();
    await ask();
    await ask({ ...invoice, amount: 1 });
    if (when === 'after a restart') await nova.restart();
    await nova.admin.approvals.deny({ id, reason: 'Wrong customer' });
    const denied = {
      outcome: 'refused',
      errorCode: 'approval_denied',
      result: expect.not.stringMatching(ASKING),
    };
    const expected = [
      denied,
      denied,
      { errorCode: 'approval_required', result: expect.stringMatching(ASKING) },
    ];
    expect(await rows()).toMatchObject(expected);
    await nova.restart();
    expect(await rows()).toMatchObject(expected);
  });

  type Scene = Awaited<ReturnType<typeof historyScene>>;
  const endings: Record<string, (scene: Scene, id: string) => unknown> = {
    'has expired': ({ clock }) => clock.advance(12 * HOUR + 1000),
    async 'has expired while Nova was not running'({ nova, clock }) {
      await nova.nova.close();
      clock.jump(13 * HOUR);
      await nova.start();
    },
    'is withdrawn because the tool changed': ({ replaceTools }) =>
      replaceTools([{ name: 'send_invoice', description: 'Now different.' }]),
    'is withdrawn because the assistant was removed': ({ nova, connection }) =>
      nova.admin.connections.delete({ id: connection.id }),
    'is denied among several': ({ nova }, id) => nova.admin.approvals.decide({ ids: [id], decision: 'deny' }),
    async 'is approved and used'({ nova, call }, id) {
      await nova.admin.approvals.approve({ id });
      await call(SEND, invoice);
    },
    async 'is approved and has lapsed'({ nova, clock }, id) {
      await nova.admin.approvals.approve({ id });
      clock.advance(HOUR);
    },
  };

  test.for(Object.entries(endings))('the row no longer says so once the request %s', async ([, end]) => {
    const scene = await historyScene();
    const id = await scene.ask();
    const text = async () => (await scene.rows())[0]!.result;
    expect(await text()).toMatch(ASKING);
    await end(scene, id);
    await expect.poll(text, patiently).not.toMatch(ASKING);
  });
});

describe('a call that Nova cuts short', () => {
  type Scene = Awaited<ReturnType<typeof historyScene>>;
  const quit = ({ nova }: Scene) => nova.nova.close();
  const revoke = ({ nova, connection }: Scene) => nova.admin.connections.rotate({ id: connection.id });
  const remove = ({ nova, connection }: Scene) => nova.admin.connections.delete({ id: connection.id });

  /** Makes the call, and gives Nova's error and the MCP session, if any. */
  async function callOver(way: 'REST' | (typeof eras)[number], scene: Scene) {
    if (way === 'REST') return { error: refusalOf(scene.call(SEND, invoice)) };
    const client = await scene.mcp({ era: way });
    const error = client.callTool({ name: SEND, arguments: invoice }).then(errorOf);
    return { error, sessionId: client.transport?.sessionId };
  }

  const endSession = ({ nova, connection }: Scene, sessionId = '') =>
    fetch(`${nova.url}/mcp`, {
      method: 'DELETE',
      headers: { authorization: `Bearer ${connection.token}`, 'mcp-session-id': sessionId },
    });

  const ways = ['REST', ...eras] as const;
  describe.for([
    ...ways.map((way) => ({ way, cause: 'quitting', cut: quit })),
    ...ways.map((way) => ({ way, cause: 'replacing the token', cut: revoke })),
    ...ways.map((way) => ({ way, cause: 'removing the assistant', cut: remove })),
    { way: eras[0], cause: 'ending the session', cut: endSession },
  ])('over $way by $cause', ({ way, cause, cut }) => {
    test('says that it was not sent if it was held, and names its approval', async () => {
      const scene = await historyScene(holding);
      const { error, sessionId } = await callOver(way, scene);
      const { id } = await scene.nova.pendingApproval();
      await cut(scene, sessionId);
      const { detail, message } = await error;
      expect(detail).toMatchObject({ may_have_run: false, approval_id: id });
      expect(message).not.toMatch(/took effect/);
      if (cause === 'quitting') await scene.nova.start();
      await expect
        .poll(scene.rows, patiently)
        .toMatchObject([{ stage: 'not_sent', held: false, approvalId: id }]);
      expect(scene.sent()).toEqual([]);
    });

    // Over REST, a call that is already out may also be left to finish.
    if (way === 'REST' && cause !== 'quitting') return;

    test('says that it may have run if it was out', async () => {
      const barrier = new Barrier().close();
      const tools = [{ name: 'send_invoice', run: () => barrier.pass() }];
      const scene = await historyScene({ tools, connection: { askBeforeWrites: false } });
      const { error, sessionId } = await callOver(way, scene);
      await barrier.reached;
      await cut(scene, sessionId);
      expect((await error).detail.may_have_run).toBe(true);
      if (cause === 'quitting') await scene.nova.start();
      await expect.poll(scene.rows, patiently).toMatchObject([{ stage: 'uncertain', write: true }]);
    });
  });
});

test('the prompt and the log say when arguments were too many to check', async () => {
  const properties = { id: { type: 'integer' }, name: { type: 'string' }, amount: { type: 'number' } };
  const list = { type: 'array', items: { type: 'object', properties } };
  const importRows = {
    name: 'import_rows',
    inputSchema: { type: 'object', properties: { rows: list } },
    run: () => 'done',
  };
  const { nova, call, ask, rows, approvals } = await historyScene({ tools: [...billingTools, importRows] });
  const valid = Array.from({ length: 120_000 }, (_, id) => ({ id, name: 'row', amount: 1 }));
  const args = { rows: [...valid, { id: 'not a number' }] };
  const id = (await refusalOf(call('import_rows', args))).detail.approval_id;
  await nova.admin.approvals.approve({ id });
  await call('import_rows', args);
  await ask();
  await nova.restart();
  const marks = (items: { argumentsUnchecked: boolean }[]) => items.map((it) => it.argumentsUnchecked);
  expect(marks(await approvals())).toEqual([true, false]);
  expect(marks(await rows())).toEqual([true, true, false]);
}, 120_000);

test('the log says so too when a call that needs no approval has a schema that cannot be followed', async () => {
  const endless = { allOf: [{ $ref: '#/$defs/endless' }] };
  const inputSchema = { type: 'object', properties: { filter: endless }, $defs: { endless } };
  const { call, rows } = await historyScene({ tools: [{ name: 'search', readOnly: true, inputSchema }] });
  await call('search', { filter: 1 });
  expect(await rows()).toMatchObject([{ outcome: 'ok', argumentsUnchecked: true }]);
});
