import { expect, test } from 'vitest';
import { novaForTest } from '../support/for-test.ts';
import { refusalOf, startReceiver } from '../support/gate-scene.ts';
import { jsonOf, unwrap } from '../support/mcp-client.ts';
import { idFrom, job, planScene, statusesOf, step } from '../support/plan-scene.ts';
import { warningsOf } from '../support/preview-scene.ts';

test("the sample's job from quote to invoice is one prompt", async () => {
  const nova = await novaForTest();
  await nova.admin.apis.addSample();
  const { operations } = nova.clientFor((await nova.addConnection()).token);
  await operations.call({ id: 'list_accounts' });
  const line_items = [{ description: 'Labor', quantity: 3, unit_price: 95 }];
  const steps = [
    step('create_quote', { body: { account_id: 'acc_1001', line_items } }),
    step('accept_quote', { quote_id: idFrom(1) }),
    step('schedule_work_order', { work_order_id: idFrom(2), body: { starts_at: '2031-03-04T09:00:00Z' } }),
    step('complete_work_order', { work_order_id: idFrom(2) }),
    step('send_invoice', { invoice_id: idFrom(4) }),
  ];
  const held = operations.call({ id: 'propose_plan', arguments: { title: 'Repair the cooler', steps } });
  const approval = await nova.pendingApproval();
  expect(approval.steps!.map(({ needs }) => needs)).toEqual([[], [1], [2], [2], [4]]);
  expect(approval.steps![0]).toMatchObject({
    operationId: 'api__field__create_quote',
    arguments: steps[0]!.arguments,
  });
  const customer = approval.steps![0]!.preview.subject;
  expect(approval.steps!.map(({ preview }) => preview.subject)).toEqual(steps.map(() => customer));
  await nova.admin.approvals.approve({ id: approval.id });

  const answer = jsonOf((await held) as any);
  expect(answer.status).toBe('done');
  expect(answer.steps[4].result).toMatch(/^<untrusted-data source="field">/);
  expect(JSON.parse(unwrap(answer.steps[4].result))).toMatchObject({ status: 'sent', total: 285 });
  expect((await nova.admin.approvals.list()).data).toMatchObject([
    { status: 'used', outcome: { status: 'ok' } },
  ]);
  expect((await nova.admin.activity.list({ write: true })).data).toMatchObject(
    steps.map(() => ({ approvalId: approval.id, stage: 'delivered' })),
  );
});

test.for([
  ['operation_not_found', step('no_such_tool')],
  ['invalid_arguments', step('create_quote', { amount: 'much' })],
  ['invalid_arguments', step('create_quote', { amount: idFrom(1) })],
  ['invalid_arguments', step('send_invoice', { to: idFrom(1) })],
  ['invalid_arguments', step('send_invoice', { quote_id: idFrom(2) })],
  ['invalid_arguments', step('send_invoice', { quote_id: idFrom(3) })],
  ['invalid_arguments', step('send_invoice', { quote_id: { $step: 1 } })],
  ['denied_by_rule', step('add_note')],
  ['out_of_credit', step('create_quote')],
] as const)('%s refuses the plan before anyone is asked: %j', async ([code, last]) => {
  const { nova, propose, sent } = await planScene({ connection: { dailyCredits: 1 } });
  await nova.admin.rules.create({
    effect: 'deny',
    connectionId: null,
    operationIds: ['mcp__billing__add_note'],
  });
  expect(await refusalOf(propose([job[0]!, step('list_quotes'), last]))).toMatchObject({
    code,
    detail: { step: 3 },
  });
  expect([sent(), (await nova.admin.approvals.list()).data]).toEqual([[], []]);
  expect((await nova.admin.activity.list()).data).toMatchObject([
    { operationId: 'propose_plan', errorCode: code },
  ]);
});

test('a plan holds 1 to 100 steps, and runs unasked if none needs a yes', async () => {
  const { propose, upstream } = await planScene({ connection: { askBeforeWrites: false } });
  const notes = (count: number) =>
    Array.from({ length: count }, (_, n) => step('add_note', { text: `${n}` }));
  for (const count of [0, 101])
    expect((await refusalOf(propose(notes(count)))).code).toBe('invalid_arguments');
  expect(jsonOf(await propose(notes(100))).status).toBe('done');
  expect(upstream.calls.map((call) => call.arguments)).toEqual(notes(100).map((it) => it.arguments));
});

test('a step that is left out takes those that depend on it along', async () => {
  const { nova, ask, collect, sent } = await planScene();
  const { id } = await ask();
  for (const wrong of [{ skip: [4] }, { arguments: {} }, { rule: {} }])
    expect((await refusalOf(nova.admin.approvals.approve({ id, ...wrong }))).status).toBe(400);
  await nova.admin.approvals.approve({ id, skip: [1] });
  expect(statusesOf(await collect(id))).toEqual(['done', 'skipped', 'skipped', 'ok']);
  expect([sent(), (await refusalOf(collect(id))).code]).toEqual([['add_note'], 'approval_closed']);
});

test.for([
  ['an address', '{"id":"eve@other.example"}'],
  ['a path', '{"id":"q_/../../admin"}'],
  ['an object', '{"id":{"to":"q_1"}}'],
  ['nothing', 'Created'],
  ['an id that the schema refuses', '{"id":"x_1"}'],
  ['an id that a rule denies', '{"id":"q_666"}'],
])('a result that gives %s stops the plan', async ([, result]) => {
  const { nova, answers, ask, collect, sent } = await planScene();
  await nova.admin.rules.create({
    effect: 'deny',
    connectionId: null,
    operationIds: ['*'],
    conditions: [{ argument: 'quote_id', test: 'equals', value: 'q_666' }],
  });
  answers.create_quote = () => result;
  const { id, why } = await ask();
  expect(why).toBe('doubt');
  await nova.admin.approvals.approve({ id });
  expect([statusesOf(await collect(id)), sent()]).toEqual([
    ['stopped', 'ok', 'error', 'not_run'],
    ['create_quote'],
  ]);
});

test('a reference may come as JSON text', async () => {
  const { propose, upstream } = await planScene({ connection: { askBeforeWrites: false } });
  await propose([job[0]!, step('send_invoice', { quote_id: JSON.stringify(idFrom(1)) })]);
  expect(upstream.calls[1]!.arguments).toEqual({ quote_id: 'q_1' });
});

test('what a stopped plan has sent forces a prompt, also after a restart, until a plan finishes', async () => {
  const { nova, answers, ask, propose, collect } = await planScene({
    connection: { askBeforeWrites: false },
  });
  answers.send_invoice = () => ({ isError: true, content: [{ type: 'text', text: 'No printer' }] });
  expect(statusesOf(await propose())).toEqual(['stopped', 'ok', 'error', 'not_run']);
  await nova.restart();
  delete answers.send_invoice;
  const again = await ask([step('list_quotes'), job[0]!, job[2]!]);
  expect([again.why, warningsOf(again)]).toEqual(['already_sent', ['already_sent /steps/1/arguments']]);
  await nova.admin.approvals.approve({ id: again.id });
  await collect(again.id);
  expect(statusesOf(await propose([job[0]!]))).toEqual(['done', 'ok']);
});

test('a plan that a restart cuts off is never resumed', async () => {
  const { nova, answers, ask, collect, sent } = await planScene();
  answers.send_invoice = () => new Promise(() => {});
  const { id } = await ask();
  await nova.nova.asPerson('approvals.approve', { id, run: true });
  await expect.poll(sent).toHaveLength(2);
  await nova.restart();
  expect(await nova.admin.approvals.get({ id })).toMatchObject({
    status: 'used',
    outcome: { status: 'interrupted' },
  });
  expect(statusesOf(await collect(id))).toEqual(['stopped', 'ok', 'error', 'not_run']);
  const again = await ask();
  expect(
    again.steps!.map(({ preview }) => preview.warnings.some(({ code }) => code === 'already_sent')),
  ).toEqual([true, true, false]);
  expect(sent()).toHaveLength(2);
});

test('each step passes the whole gate, so a pause stops the rest', async () => {
  const { nova, answers, ask, collect, changeConnection, sent } = await planScene();
  answers.create_quote = () => changeConnection({ paused: true }).then(() => '{"id":"q_1"}');
  const { id } = await ask();
  await nova.admin.approvals.approve({ id });
  expect(jsonOf(await collect(id)).steps[1]).toMatchObject({
    status: 'error',
    result: { error: { code: 'connection_paused' } },
  });
  expect(sent()).toEqual(['create_quote']);
});

test('identical plans share one prompt and one run, and a denial answers a repeat', async () => {
  const { nova, propose, sent } = await planScene({ connection: { approvalWaitMs: 20_000 } });
  const both = Promise.all([propose(), propose()]);
  const { id } = await nova.pendingApproval();
  await nova.admin.activity.list();
  await nova.admin.approvals.approve({ id });
  expect((await both).map((result) => jsonOf(result).status)).toEqual(['done', 'done']);
  expect(sent()).toHaveLength(3);

  const denied = refusalOf(propose());
  await nova.admin.approvals.deny({ id: (await nova.pendingApproval()).id, reason: 'Not today' });
  for (const refusal of [await denied, await refusalOf(propose())])
    expect(refusal).toMatchObject({ code: 'approval_denied', detail: { reason: 'Not today' } });
});

test('a plan is no way around the hook or a denied call', async () => {
  const { nova, call, propose, changeConnection, sent } = await planScene();
  await nova.admin.approvals.deny({
    id: (await refusalOf(call('add_note', { text: 'Done' }))).detail.approval_id,
  });
  expect(await refusalOf(propose())).toMatchObject({ code: 'approval_denied', detail: { step: 3 } });

  const hook = await startReceiver(({ data }) => ({
    body: { decision: data.arguments.text === 'No' ? 'deny' : 'allow' },
  }));
  await changeConnection({
    approvalHookId: (await nova.admin.webhooks.create({ url: hook.url, allowPrivateNetwork: true })).id,
  });
  expect(await refusalOf(propose([job[0]!, step('add_note', { text: 'No' })]))).toMatchObject({
    code: 'approval_denied',
    detail: { step: 2 },
  });
  expect(sent()).toEqual([]);
  expect(statusesOf(await propose(job.slice(0, 2)))).toEqual(['done', 'ok', 'ok']);
  expect(JSON.parse(hook.received.at(-1)!.body).data.arguments).toEqual({ quote_id: 'q_1' });
});

test('a slow plan becomes a job, and long results share one cap', async () => {
  const { answers, call, propose } = await planScene({
    connection: { askBeforeWrites: false, jobAfterMs: 100 },
  });
  const slow = Promise.withResolvers<string>();
  answers.add_note = () => slow.promise;
  const { job_id } = await propose(Array.from({ length: 10 }, () => job[2]!));
  slow.resolve('long '.repeat(12_000));
  const result = await call('get_job', { job_id });
  expect(jsonOf(result).steps[9].result).toContain('read_result');
  expect(JSON.stringify(result).length).toBeLessThan(80_000);
});

test('of two plans that overlap, the second asks again with a warning, even if both were approved', async () => {
  const { nova, ask, call, sent } = await planScene();
  const ids = [(await ask(job.slice(0, 2))).id, (await ask()).id];
  await nova.admin.approvals.decide({ ids, decision: 'approve', run: true });
  const second = await nova.admin.approvals.get({ id: ids[1]! });
  expect([second.status, warningsOf(second), sent()]).toEqual([
    'pending',
    ['already_sent /steps/0/arguments', 'already_sent /steps/1/arguments'],
    ['create_quote', 'send_invoice'],
  ]);
  expect(warningsOf(await ask())).toHaveLength(2);

  // Until the first is collected, no rule lets one of its steps go again.
  await nova.admin.rules.create({ connectionId: null, operationIds: ['*'] });
  expect((await refusalOf(call('create_quote', { amount: 5 }))).detail.why).toBe('already_sent');
});

test.for(['denied', 'left out'])('a step that was %s does not go unasked for five minutes', async (how) => {
  const { nova, clock, ask, call, collect } = await planScene();
  await nova.admin.rules.create({ connectionId: null, operationIds: ['mcp__billing__add_note'] });
  const { id } = await ask();
  if (how === 'denied') await nova.admin.approvals.deny({ id });
  else await nova.admin.approvals.approve({ id, skip: [3] }).then(() => collect(id));
  expect((await refusalOf(call('add_note', { text: 'Done' }))).detail.why).toBe('turned_down');
  clock.jump(6 * 60_000);
  expect((await call('add_note', { text: 'Done' })).isError).toBeFalsy();
});

test('a plan whose source cannot be reached keeps its yes', async () => {
  const { nova, upstream, ask, requests } = await planScene();
  const { id } = await ask();
  await upstream.close();
  await nova.restart();
  expect(await nova.admin.approvals.approve({ id, run: true })).toMatchObject({
    status: 'approved',
    notSentBecause: 'upstream_unavailable',
    outcome: null,
  });
  expect(await requests()).toMatchObject([{ approval_id: id, status: 'approved' }]);
});

test('a step with a misspelt field is refused, and not sent empty', async () => {
  const { propose } = await planScene();
  expect((await refusalOf(propose([{ operation_id: 'add_note', args: { text: 'Hello' } }]))).code).toBe(
    'invalid_arguments',
  );
});
