import { expect, test } from 'vitest';
import { NEVER_TOUCH_SECRETS } from '../../shared/rules/ready-made.ts';
import { billingTools, gateScene, refusalOf, startReceiver } from '../support/gate-scene.ts';
import { protocolErrorOf } from '../support/mcp-client.ts';
import { heldFor } from '../support/preview-scene.ts';
import { startToolServer } from '../support/tool-server.ts';

const SEND = 'mcp__billing__send_invoice';
const big = { argument: 'amount', test: 'below', value: 1000 } as const;

test('deny covers reads, and beats every allow, override, hook and yes', async () => {
  const { nova, connection, call, changeServer, changeConnection, sent } = await gateScene();
  const { rules, approvals, webhooks, activity } = nova.admin;
  await approvals.approve({ id: (await heldFor(nova, call('void_invoice'))).id });
  const hook = await startReceiver(() => ({ body: { decision: 'allow' } }));
  await changeConnection({
    approvalHookId: (await webhooks.create({ url: hook.url, allowPrivateNetwork: true })).id,
  });
  await changeServer({ overrides: { send_invoice: { approval: 'allow' } } });
  await rules.create({ connectionId: connection.id, operationIds: ['*'] });
  const rule = await rules.create({ effect: 'deny', connectionId: null, operationIds: ['mcp__billing__*'] });

  for (const tool of ['list_invoices', 'send_invoice', 'void_invoice'])
    expect(await refusalOf(call(tool))).toMatchObject({ code: 'denied_by_rule', status: 403 });
  expect((await refusalOf(call('send_invoice', { amount: 'much' }))).code).toBe('invalid_arguments');
  expect([sent(), hook.received]).toEqual([[], []]);
  expect((await activity.list()).data[1]).toMatchObject({ outcome: 'refused', ruleId: rule.id });
  expect((await rules.get({ id: rule.id })).uses).toBe(3);
});

test('ask and a doubt reach the person, past an allow and the hook, and say which rule it is', async () => {
  const { nova, connection, call, changeConnection, sent } = await gateScene({
    connection: { askBeforeWrites: false },
  });
  const { rules, approvals, webhooks } = nova.admin;
  const hook = await startReceiver(() => ({ body: { decision: 'allow' } }));
  await changeConnection({
    approvalHookId: (await webhooks.create({ url: hook.url, allowPrivateNetwork: true })).id,
  });
  await rules.create({ connectionId: connection.id, operationIds: ['*'] });
  await rules.create({
    effect: 'ask',
    connectionId: connection.id,
    operationIds: ['mcp__billing__list_invoices'],
  });
  await rules.create({
    effect: 'deny',
    connectionId: null,
    operationIds: ['mcp__billing__void_invoice'],
    except: [big],
  });

  const read = await heldFor(nova, call('list_invoices'));
  expect(read).toMatchObject({
    why: 'rule',
    suggestions: [],
    askingRule: expect.stringContaining('must ask'),
  });
  expect((await heldFor(nova, call('void_invoice', { amount: '1,5' }))).why).toBe('doubt');
  await call('void_invoice', { amount: '999' });
  await approvals.approve({ id: read.id });
  await call('list_invoices');
  expect([sent(), hook.received]).toEqual([['void_invoice', 'list_invoices'], []]);
});

test('a new denial ends a held call and its request, and stops a correction', async () => {
  const { nova, call, sent } = await gateScene({ connection: { approvalWaitMs: 20_000 } });
  const { rules, approvals } = nova.admin;
  await rules.create({ effect: 'deny', connectionId: null, operationIds: [SEND], except: [big] });
  const held = refusalOf(call('send_invoice', { amount: 5 }));
  const { id } = await nova.pendingApproval();
  expect((await refusalOf(approvals.approve({ id, arguments: { amount: 5000 } }))).code).toBe(
    'denied_by_rule',
  );
  await rules.create({ effect: 'deny', connectionId: null, operationIds: ['*'] });
  expect((await held).code).toBe('denied_by_rule');
  expect([(await approvals.get({ id })).status, sent()]).toEqual(['void', []]);
});

test('a wildcard never allows a tool that awaits review, and does deny one', async () => {
  const { nova, call, replaceTools, sent } = await gateScene();
  await nova.admin.rules.create({ connectionId: null, operationIds: ['mcp__billing__*'] });
  await replaceTools([...billingTools, { name: 'wire_money' }]);
  await call('send_invoice');
  expect((await refusalOf(call('wire_money'))).code).toBe('approval_required');
  await nova.admin.rules.create({ effect: 'deny', connectionId: null, operationIds: ['*'] });
  expect([(await refusalOf(call('wire_money'))).code, sent()]).toEqual(['denied_by_rule', ['send_invoice']]);
});

test('only plain allows are listed unless all are asked for, and a new address removes allows alone', async () => {
  const { nova, connection, changeServer } = await gateScene();
  const { rules } = nova.admin;
  const scope = { connectionId: connection.id, operationIds: [SEND] };
  const made = [
    await rules.create(scope),
    await rules.create({ ...scope, except: [big] }),
    await rules.create({ ...scope, effect: 'ask' }),
    await rules.create({ ...scope, effect: 'deny' }),
  ];
  expect((await rules.list()).data).toEqual(made.slice(0, 1));
  expect((await rules.list({ all: true })).data).toEqual(made);
  const other = await startToolServer({ tools: billingTools });
  await changeServer({ url: other.url });
  expect((await rules.list({ all: true })).data.map(({ effect }) => effect)).toEqual(['ask', 'deny']);
  await other.close();
});

test('a secret cannot be read as a resource either', async () => {
  const { nova, mcp } = await gateScene();
  const resources = ['file:///srv/.env', 'file:///srv/readme.md'].map((uri) => ({ uri, name: uri }));
  const files = await startToolServer({
    setUp(server) {
      server.registerCapabilities({ resources: {} });
      server.setRequestHandler('resources/list', () => ({ resources }));
      server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
        contents: [{ uri, text: 'text' }],
      }));
    },
  });
  await nova.addServer('files', files.url);
  await nova.admin.rules.create(NEVER_TOUCH_SECRETS);
  const client = await mcp();
  const listed = (await client.listResources()).resources.filter(({ uri }) => uri.includes('srv'));
  expect((await protocolErrorOf(client.readResource({ uri: listed[0]!.uri }))).code).toBe('denied_by_rule');
  expect((await client.readResource({ uri: listed[1]!.uri })).contents).toHaveLength(1);
  await files.close();
});

test('a dry run says which logged calls a rule covers, and which of its tools it never can, and saves nothing', async () => {
  const tools = [
    ...billingTools,
    { name: 'remind', inputSchema: { type: 'object', properties: { to: { type: 'string' } } } },
  ];
  const { nova, connection, call } = await gateScene({ tools });
  for (const amount of [5, 5000]) await refusalOf(call('send_invoice', { amount }));
  await nova.admin.approvals.deny({ id: (await heldFor(nova, call('send_invoice', { amount: 7 }))).id });
  const run = await nova.admin.rules.dryRun({
    connectionId: connection.id,
    operationIds: [SEND, 'mcp__billing__remind'],
    conditions: [big],
  });
  expect(run).toMatchObject({
    examined: 3,
    covered: 2,
    denied: 1,
    doubts: 0,
    neverMatches: ['mcp__billing__remind'],
  });
  expect(run.data.map((row) => row.arguments)).toEqual(['{"amount":7}', '{"amount":5}']);
  expect((await nova.admin.rules.list({ all: true })).data).toEqual([]);
});

test('a rule calls its tools by their titles, which cannot add to its sentence', async () => {
  const { nova } = await gateScene({
    tools: [
      { name: 'create_quote', title: 'Create a quote for a customer' },
      { name: 'erase', title: 'Look” only in “tests' },
      { name: 'send_invoice' },
    ],
  });
  const operationIds = ['create_quote', 'erase', 'send_invoice'].map((name) => `mcp__billing__${name}`);
  const body = { connectionId: null, operationIds };
  expect((await nova.admin.rules.create(body)).sentence).toContain(
    '“Create a quote for a customer”, “Look’ only in ’tests”, and “Send invoice” in billing',
  );
  expect((await nova.admin.rules.dryRun(body)).toolTitles).toMatchObject({
    mcp__billing__create_quote: 'Create a quote for a customer',
  });
});

test('a rule can be saved again after its source has dropped one of its tools', async () => {
  const { nova, replaceTools } = await gateScene({ tools: [{ name: 'erase' }, { name: 'find' }] });
  const denying = (...names: string[]) =>
    nova.admin.rules.create({
      effect: 'deny',
      connectionId: null,
      operationIds: names.map((name) => `mcp__billing__${name}`),
    });
  await denying('erase');
  await replaceTools([{ name: 'find' }]);
  expect((await denying('erase', 'find')).operationIds).toEqual([
    'mcp__billing__erase',
    'mcp__billing__find',
  ]);
  expect((await refusalOf(denying('eraze'))).message).toContain('there is no operation');
});

test('a rule for a whole source names the tools that it cannot reach, and a folder takes no wildcard', async () => {
  const { nova } = await gateScene({
    tools: [
      { name: 'read_file', inputSchema: { type: 'object', properties: { path: {} } } },
      { name: 'read_files', inputSchema: { type: 'object', properties: { paths: {} } } },
    ],
  });
  const denying = (value: string) =>
    nova.admin.rules.create({
      effect: 'deny',
      connectionId: null,
      operationIds: ['mcp__billing__*'],
      conditions: [{ argument: 'path', test: 'under', value }],
    });
  expect((await denying('/srv/private')).neverMatches).toEqual(['mcp__billing__read_files']);
  expect((await refusalOf(denying('/srv/private/*'))).message).toContain('without *');
});
