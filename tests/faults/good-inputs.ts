import { openApi } from '../support/api-server.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { READ, SEND, type Scene } from './junk-scene.ts';

/** For each resource, the id of a real one and a value that its routes accept for each field. */
export async function goodInputs({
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
