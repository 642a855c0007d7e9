import { describe, expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { rawClient } from '../support/mcp-scene.ts';
import { Barrier } from '../support/slow-sources.ts';
import { startToolServer, type TestTool } from '../support/tool-server.ts';
import { patiently } from '../support/waiting.ts';
import { ServedNova } from './served-nova.ts';

const name = 'mcp__bank__pay';
const toolCall = (args: object) => ({ id: 1, method: 'tools/call', params: { name, arguments: args } });

async function bankScene(run: TestTool['run'], fields: object = {}) {
  const nova = new ServedNova();
  const upstream = await startToolServer({ tools: [{ name: 'pay', run }] });
  onTestFinished(async () => {
    await Promise.all([nova.close(), upstream.close()]);
    expect(nova.surprises()).toBe('');
  });
  await nova.start();
  await nova.addServer('bank', upstream.url);
  const { token } = await nova.addConnection(fields);
  const pay = (args: Record<string, unknown>) =>
    nova.clientFor(token).operations.call({ id: name, arguments: args });
  return { nova, upstream, token, pay };
}

const ways: Record<string, (url: string, token: string, args: object) => Promise<Response>> = {
  REST: (url, token, args) =>
    fetch(`${url}/v1/operations/${name}/call`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ arguments: args }),
    }),
  '2025-11-25': async (url, token, args) => (await rawClient(url, token).openSession()).post(toolCall(args)),
  '2026-07-28': (url, token, args) => rawClient(url, token).postStateless(toolCall(args)),
};

/** Reads until the image begins, and leaves the rest where it is. */
async function beginReading({ body }: Response) {
  const reader = body!.getReader();
  onTestFinished(() => reader.cancel().catch(() => {}));
  for (let text = ''; !text.includes('AAAA');) text += Buffer.from((await reader.read()).value!).toString();
}

describe.for([
  { ending: 'quits', signal: 'SIGTERM' },
  { ending: 'is killed', signal: 'SIGKILL' },
] as const)('when Nova $ending', { timeout: 180_000 }, ({ signal }) => {
  test('a write is uncertain afterwards unless its answer had left for the assistant', async () => {
    let data = 'A'.repeat(8 * MiB);
    const receipt = () => ({ content: [{ type: 'image', mimeType: 'image/png', data }] });
    const { nova, upstream, token, pay } = await bankScene(receipt);
    // The unread ones go first: reading an answer can grow a reused socket's buffer until it takes the next one whole.
    const payments = [false, true].flatMap((isRead) => Object.keys(ways).map((way) => ({ way, isRead })));
    for (const payment of payments) {
      const response = await ways[payment.way]!(nova.url, token, payment);
      await (payment.isRead ? response.text() : beginReading(response));
    }
    const rows = async () => (await nova.admin.activity.list()).data.toReversed();
    await expect.poll(rows, patiently).toMatchObject(payments.map(() => ({ outcome: 'ok' })));
    const stagesBefore = (await rows()).map(({ stage }) => stage);

    await nova.stop(signal);
    await nova.start();
    data = 'AAAA';
    const stagesAfter = (await rows()).map(({ stage }) => stage);
    const repeats = [];
    for (const payment of payments) {
      const repeat = await pay(payment).then(
        () => 'sent',
        (error) => error.detail.why,
      );
      repeats.push({ ...payment, repeat });
    }
    expect(repeats).toEqual(
      payments.map((it) => ({ ...it, repeat: it.isRead ? 'sent' : 'uncertain_write' })),
    );
    expect(upstream.calls.filter((call) => !call.arguments.isRead)).toHaveLength(3);
    expect(stagesBefore).toEqual(payments.map(({ isRead }) => (isRead ? 'delivered' : 'answered')));
    expect(stagesAfter).toEqual(payments.map(({ isRead }) => (isRead ? 'delivered' : 'uncertain')));
  });

  test('while a write is out, an earlier yes does not cover its repeat, and an open prompt says why', async () => {
    const barrier = new Barrier().close();
    const slowly = () => barrier.pass().then(() => 'paid');
    const { nova, upstream, pay } = await bankScene(slowly, { askBeforeWrites: true });
    const ask = async (args: Record<string, unknown>) => (await refusalOf(pay(args))).detail;
    async function askWhileOut(args: Record<string, unknown>): Promise<string> {
      const count = upstream.calls.length;
      await nova.admin.approvals.approve({ id: (await ask(args)).approval_id });
      pay(args).catch(() => {});
      await expect.poll(() => upstream.calls.length, patiently).toBe(count + 1);
      return (await ask(args)).approval_id;
    }
    await nova.admin.approvals.approve({ id: await askWhileOut({ amount: 1 }) });
    const undecided = await askWhileOut({ amount: 2 });

    await nova.stop(signal);
    barrier.open();
    await nova.start();
    const { approval_id: id, why } = await ask({ amount: 1 });
    expect(why).toBe('uncertain_write');
    expect(await nova.admin.approvals.get({ id: undecided })).toMatchObject({
      status: 'pending',
      why: 'uncertain_write',
    });
    expect(upstream.calls).toHaveLength(2);

    // This yes is given knowingly, so another restart does not take it away.
    await nova.admin.approvals.approve({ id });
    await nova.stop(signal);
    await nova.start();
    await pay({ amount: 1 });
    expect(upstream.calls).toHaveLength(3);
  });

  test('while a call is held, its row says that it was not sent, and its request stays as it was', async () => {
    const { nova, upstream, pay } = await bankScene(undefined, {
      askBeforeWrites: true,
      approvalWaitMs: 120_000,
    });
    pay({ amount: 1 }).catch(() => {});
    const approvals = async () => (await nova.admin.approvals.list()).data;
    const rows = async () => (await nova.admin.activity.list()).data;
    await expect.poll(approvals, patiently).toHaveLength(1);
    await expect.poll(rows, patiently).toMatchObject([{ held: true }]);

    await nova.stop(signal);
    await nova.start();
    expect(await approvals()).toMatchObject([{ status: 'pending', why: 'write', callerWaiting: false }]);
    expect(await rows()).toMatchObject([
      { stage: 'not_sent', held: false, approvalId: (await approvals())[0]!.id },
    ]);
    expect(upstream.calls).toEqual([]);
  });
});
