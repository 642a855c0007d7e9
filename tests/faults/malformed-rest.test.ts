import { test, vi } from 'vitest';
import { routeTable } from '../../shared/contract/routes.ts';
import { openApi } from '../support/api-server.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { ADMIN_KEY } from '../support/nova.ts';
import { junkScene, READ, SEND, type Scene } from './junk-scene.ts';
import { asQuery, asText, brokenBodies, samples, spoiled } from './junk.ts';

vi.setConfig({ testTimeout: 240_000 });

/** For each resource, the id of a real one and a value that its routes accept for each field. */
async function goodInputs({
  nova,
  elsewhere,
  upstream,
  server,
  connection,
  call,
}: Scene): Promise<Record<string, any>> {
  const { admin } = nova;
  const reach = { allowPrivateNetwork: true };
  const secret = await admin.secrets.create({ name: 'Key', value: 'a-secret-value' });
  const policy = {
    ...reach,
    headers: { 'x-key': { secretId: secret.id } },
    overrides: { a: { readOnly: true } },
    metadata: { a: 'b' },
  };
  const api = { name: 'shop', baseUrl: elsewhere.url, document: openApi({ '/a': { get: {} } }), ...policy };
  const terms = {
    conditions: [{ argument: 'amount', test: 'below', value: 5 }],
    expiresAt: '2030-01-01T00:00:00Z',
  };
  const rule = { connectionId: connection.id, operationIds: ['mcp__billing__void_invoice'], ...terms };
  const skill = { name: 'billing', description: 'How to bill', content: 'Carefully.' };
  const prompt = {
    name: 'remind',
    description: 'Remind',
    content: 'Remind {{who}}',
    arguments: [{ name: 'who' }],
  };
  const webhook = { name: 'Hook', url: elsewhere.url, ...reach };
  const workingHours = {
    timeZone: 'Europe/Berlin',
    daysOff: ['2027-01-01'],
    windows: [{ days: ['mon'], start: '09:00', end: '17:00' }],
  };
  const approvalId = (await refusalOf(call(SEND))).detail.approval_id;
  const made = async (fields: any, create: (fields: any) => Promise<{ id: string }>) => ({
    ...fields,
    id: (await create(fields)).id,
  });
  return {
    workspaces: await made({ name: 'Other' }, admin.workspaces.create),
    connections: await made(
      { name: 'Other', permissions: ['billing:read'], workingHours },
      admin.connections.create,
    ),
    toolServers: await made(
      { ...upstream.registration, name: 'other', ...policy },
      admin.toolServers.register,
    ),
    apis: await made(api, admin.apis.register),
    secrets: await made({ name: 'Other', value: 'another-value' }, admin.secrets.create),
    rules: await made(rule, admin.rules.create),
    webhooks: await made(webhook, admin.webhooks.create),
    skills: await made(skill, admin.skills.create),
    prompts: await made(prompt, admin.prompts.create),
    approvals: { id: approvalId, ids: [approvalId], decision: 'deny', rule: terms },
    activity: {
      id: (await admin.activity.list()).data[0]!.id,
      since: '2027-03-10T00:00:00Z',
      bucketMs: 60_000,
      buckets: 5,
    },
    operations: { id: READ, arguments: { to: 'a' }, source: server.name, query: 'invoice' },
    assistants: { id: 'cursor', servers: [{ assistantId: 'cursor', name: 'a' }] },
    registry: { query: 'billing' },
  };
}

test('every REST route answers spoiled input without a server error', async () => {
  const scene = await junkScene();
  const inputs = await goodInputs(scene);
  const onRest = [...routeTable].filter(([, route]) => route.audience !== 'window');
  const deletionsLast = onRest.toSorted(
    ([, a], [, b]) => Number(a.method === 'DELETE') - Number(b.method === 'DELETE'),
  );
  let serial = 0;

  for (const [name, { method, path, input, audience }] of deletionsLast) {
    const bearer = audience === 'assistant' ? scene.connection.token : ADMIN_KEY;
    // A folder's name would have Nova write there.
    const fields = Object.keys(input.shape).filter((field) => field !== 'projectDir');
    const known = { id: 'none', ...inputs[name.split('.')[0]!] };
    const good = Object.fromEntries(Object.entries(known).filter(([field]) => fields.includes(field)));

    for (const message of await samples(spoiled(good, fields), 10 + 6 * fields.length)) {
      if (typeof good.name === 'string' && message.name === good.name && method === 'POST')
        message.name += ++serial;
      const filled = path.replaceAll(/:(\w+)/g, (_, field) => {
        const segment = encodeURIComponent(asText(message[field])) || '%';
        delete message[field];
        return segment;
      });
      if (method === 'GET') await scene.send(method, `${filled}?${asQuery(message)}`, bearer);
      else await scene.send(method, filled, bearer, JSON.stringify(message));
    }
    const plainPath = path.replaceAll(/:\w+/g, known.id);
    if (method !== 'GET') for (const body of brokenBodies) await scene.send(method, plainPath, bearer, body);
  }
  await scene.expectUnharmed(200, 201, 202, 400, 404, 409);
});
