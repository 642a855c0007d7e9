import { expect, test, vi } from 'vitest';
import { DAY } from '../../shared/limits.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';
import { eras, jsonOf, textOf } from '../support/mcp-client.ts';

function slowTool() {
  const done = Promise.withResolvers<string>();
  return { tools: [{ name: 'render', run: () => done.promise }], finish: done.resolve, fail: done.reject };
}

test.each(eras)('a slow call becomes a job that outlives its client (%s)', async (era) => {
  const { tools, finish } = slowTool();
  const scene = await gateScene({ tools, connection: { jobAfterMs: 100, askBeforeWrites: false } });
  const first = await scene.mcp({ era });
  const started = jsonOf(await first.callTool({ name: 'mcp__billing__render' }));
  expect(started).toMatchObject({ status: 'running', next_step: expect.stringContaining('get_job') });
  await first.close();

  const waiting = (await scene.mcp({ era })).callTool({
    name: 'get_job',
    arguments: { job_id: started.job_id },
  });
  finish('The report');
  expect(textOf(await waiting)).toMatch(/^<untrusted-data.*The report/s);
  expect(scene.sent()).toEqual(['render']);
});

test("a job's result is its connection's alone, and is kept for a day across restarts", async () => {
  const { tools, finish } = slowTool();
  const scene = await gateScene({ tools, source: { asyncTools: ['render'], approval: 'never' } });
  expect((await (await scene.mcp()).listTools()).tools.at(-1)?.description).toContain('get_job');
  const { job_id: id } = await scene.call('render');
  const read = (token = scene.connection.token) => scene.nova.clientFor(token).jobs.get({ id });
  expect((await read()).status).toBe('running');
  finish('The report');
  await scene.call('get_job', { job_id: id });
  await scene.nova.restart();
  expect(await read()).toMatchObject({
    status: 'completed',
    result: { content: [{ text: expect.stringContaining('The report') }] },
  });
  expect((await refusalOf(read((await scene.nova.addConnection()).token))).code).toBe('job_not_found');
  scene.clock.jump(DAY + 1000);
  await scene.nova.gateway.housekeeping.round();
  expect((await refusalOf(read())).code).toBe('job_not_found');
});

test('a job that fails reports the error', async () => {
  const { tools, fail } = slowTool();
  const scene = await gateScene({ tools, source: { asyncTools: ['render'], approval: 'never' } });
  const { job_id } = await scene.call('render');
  await vi.waitFor(() => expect(scene.sent()).toHaveLength(1), 10_000);
  fail(new Error('Out of paper'));
  expect(jsonOf(await scene.call('get_job', { job_id }))).toMatchObject({
    status: 'failed',
    error: { code: 'upstream_error' },
  });
});

test('a job cut off by a restart reads interrupted, and its write is not sent again unasked', async () => {
  const scene = await gateScene({
    tools: slowTool().tools,
    source: { asyncTools: ['render'], approval: 'never' },
  });
  const { job_id } = await scene.call('render');
  await vi.waitFor(() => expect(scene.sent()).toHaveLength(1), 10_000);
  await scene.nova.restart();
  expect(jsonOf(await scene.call('get_job', { job_id })).status).toBe('interrupted');
  expect((await scene.nova.admin.activity.list()).data).toMatchObject([{ outcome: 'interrupted' }]);
  expect((await refusalOf(scene.call('render'))).detail.why).toBe('uncertain_write');
  expect(scene.sent()).toHaveLength(1);
});
