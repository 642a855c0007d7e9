import { request as httpRequest } from 'node:http';
import { afterAll, beforeAll, describe, expect, expectTypeOf, test } from 'vitest';
import { restRoutes } from '../../electron/endpoints/rest/router.ts';
import { listAll } from '../../shared/client/client.ts';
import { managementPermissions, permissionsFor, routeTable } from '../../shared/contract/routes.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { ADMIN_KEY, startTestNova, type TestNova } from '../support/nova.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';

let nova: TestNova;
let upstream: TestToolServer;
/** One id of each resource in the first workspace, by the route's first path segment. */
let ids: Record<string, string>;
let outsider: { manager: string; assistant: string };

const send = (name: string, token: string, input: object): Promise<any> => {
  const [resource, action] = name.split('.') as [string, string];
  return (nova.clientFor(token) as any)[resource][action](input);
};
const raw = (path: string, init: RequestInit = {}) =>
  fetch(nova.url + path, { headers: { authorization: `Bearer ${ADMIN_KEY}` }, ...init });
const tokenWith = async (permissions: readonly string[], workspaceId?: string) =>
  (await nova.addConnection({ permissions: [...permissions], workspaceId })).token;

beforeAll(async () => {
  nova = await startTestNova();
  upstream = await startToolServer({ tools: [{ name: 'write' }, { name: 'slow', readOnly: true }] });
  const { admin } = nova;
  const server = await nova.addServer('private', upstream.url, { asyncTools: ['slow'] });
  const connection = await nova.addConnection({ approvalWaitMs: 0 });
  const call = (id: string): Promise<any> => nova.clientFor(connection.token).operations.call({ id });
  ids = {
    connections: connection.id,
    'tool-servers': server.id,
    operations: 'mcp__private__write',
    approvals: (await refusalOf(call('write'))).detail.approval_id,
    jobs: (await call('slow')).job_id,
    apis: (await admin.apis.addSample()).id,
    secrets: (await admin.secrets.create({ name: 'key', value: 'a-private-value' })).id,
    rules: (await admin.rules.create({ connectionId: connection.id, operationIds: ['mcp__private__slow'] }))
      .id,
    webhooks: (await admin.webhooks.create({ url: 'https://hooks.example/nova' })).id,
    skills: (await admin.skills.create({ name: 'skill', content: 'Text' })).id,
    prompts: (await admin.prompts.create({ name: 'prompt', content: 'Text' })).id,
    activity: (await admin.activity.list()).data[0]!.id,
  };
  const { id } = await admin.workspaces.create({ name: 'Client A' });
  outsider = {
    manager: await tokenWith(managementPermissions, id),
    assistant: await tokenWith(['*:read', '*:write'], id),
  };
});

afterAll(async () => {
  await nova.close();
  await upstream.close();
});

describe.each(restRoutes)('%s', (name, route) => {
  const segment = route.path.split('/')[2]!;
  const input = (id: string) => ({
    ...(route.path.includes(':id') && { id }),
    ...(route.path.includes(':name') && { name: 'write' }),
    ...(name.endsWith('.copy') && { workspaceId: 'any' }),
    ...(name === 'secrets.rotate' && { value: 'another value' }),
  });

  test('refuses a bad token, and a good one without its permission', async () => {
    expect((await refusalOf(send(name, 'nova_wrong', input('x')))).status).toBe(401);
    for (const needed of permissionsFor(route)) {
      const token = await tokenWith(managementPermissions.filter((permission) => permission !== needed));
      expect(await refusalOf(send(name, token, input('x')))).toMatchObject({
        status: 403,
        detail: { missing_permissions: [needed] },
      });
    }
    const wrongKind = route.audience ? await tokenWith(['nova/secrets:read']) : outsider.assistant;
    expect((await refusalOf(send(name, wrongKind, input('x')))).status).toBe(403);
  });

  // These are about the computer, or are what the permission for workspaces is meant to show.
  if (['workspaces', 'settings', 'assistants', 'consents', 'registry', 'apps'].includes(segment)) return;
  const token = () => (route.audience ? outsider.assistant : outsider.manager);

  if (route.path.includes(':id')) {
    test("answers another workspace's id like one that never existed", async () => {
      const real = ids[segment]!;
      const invented = `${real}0`;
      const [hidden, absent] = await Promise.all(
        [real, invented].map((id) => refusalOf(send(name, token(), input(id)))),
      );
      expect(hidden!.status).toBe(404);
      expect(JSON.stringify(hidden!.toBody())).toBe(JSON.stringify(absent!.toBody()).replace(invented, real));
    });
  } else if (name.endsWith('.list')) {
    test('lists nothing of another workspace', async () => {
      expect(JSON.stringify(await send(name, token(), {}))).not.toContain(ids[segment]);
    });
  }
});

test("another workspace's ids are no good in a body, a chart or an export", async () => {
  const other = nova.clientFor(outsider.manager);
  const attempts = [
    other.approvals.decide({ ids: [ids.approvals!], decision: 'approve' }),
    other.rules.create({ connectionId: ids.connections!, operationIds: [ids.operations!] }),
    other.connections.create({ name: 'x', permissions: ['private:read'] }),
    other.connections.create({ name: 'x', permissions: [], approvalHookId: ids.webhooks! }),
    other.toolServers.register({
      name: 'x',
      ...upstream.registration,
      auth: { type: 'bearer', secretId: ids.secrets! },
    }),
  ];
  expect((await Promise.all(attempts.map(refusalOf))).map(({ status }) => status)).toEqual([
    404, 400, 400, 400, 400,
  ]);
  const exported = await other.activity.export({ format: 'jsonl', connectionId: ids.connections });
  expect(await Array.fromAsync(exported.chunks)).toEqual([]);
  const chart = await other.activity.chart({
    since: '2020-01-01T00:00:00Z',
    bucketMs: 3e10,
    buckets: 100,
    connectionId: ids.connections,
  });
  expect(chart.buckets.flatMap(({ counts }) => Object.values(counts))).toEqual([]);
});

test('no credential makes, edits or rotates one that can do more', async () => {
  const limited = nova.clientFor(await tokenWith(['nova/connections:write']));
  const stronger = await nova.addConnection({ permissions: ['nova/approvals:write'] });
  const elsewhere = (await nova.admin.workspaces.list()).data[1]!.id;
  const attempts = [
    limited.connections.create({ name: 'x', permissions: ['nova/approvals:write'] }),
    limited.connections.create({ name: 'x', permissions: [], workspaceId: elsewhere }),
    limited.connections.update({ id: ids.connections!, permissions: ['nova/approvals:write'] }),
    limited.connections.update({ id: stronger.id, name: 'mine' }),
    limited.connections.rotate({ id: stronger.id }),
    limited.connections.delete({ id: stronger.id }),
  ];
  for (const { status } of await Promise.all(attempts.map(refusalOf))) expect(status).toBe(403);
});

test.each([
  [['mcp:connect', 'nova/approvals:write']],
  [['nowhere:read']],
  [['nova/nothing:read']],
  [['*.write']],
  [['private']],
])('refuses the permissions %j', async (permissions) => {
  expect(await refusalOf(nova.addConnection({ permissions }))).toMatchObject({
    status: 400,
    detail: { field: 'permissions' },
  });
});

test('a new connection has the documented defaults, and its token is shown once', async () => {
  const { id, token } = await nova.addConnection();
  const read = await nova.admin.connections.get({ id });
  expect(read).toMatchObject({
    kind: 'person',
    paused: false,
    askBeforeWrites: true,
    approvalWaitMs: 25_000,
    workingHours: null,
    callsPerMinute: 600,
    dailyCredits: null,
    toolLoading: 'deferred',
    listing: 'granted',
    maxListedTools: 100,
    maxNameLength: 64,
    jobAfterMs: 50_000,
    approvalHookId: null,
    resultHandlerId: null,
  });
  expect(JSON.stringify(read)).not.toContain(token);
});

test('every answer has exactly the shape that the table declares', async () => {
  for (const [name, route] of restRoutes) {
    const id = ids[route.path.split('/')[2]!];
    if (route.audience || !id || !/\.(get|list)$/.test(name)) continue;
    const answer = await send(name, ADMIN_KEY, name.endsWith('.get') ? { id } : {});
    expect(route.output.parse(answer), name).toEqual(answer);
  }
});

test('pages hold at most 100 rows, and deleting one page skips nothing of the next', async () => {
  for (let index = 0; index < 104; index++)
    await nova.admin.skills.create({ name: `s${index}`, content: 'Text' });
  expect(await nova.admin.skills.list({ limit: 5000 })).toMatchObject({
    hasMore: true,
    data: { length: 100 },
  });
  const all = await listAll(nova.admin.skills.list, { limit: 7 });
  expect(new Set(all.map(({ id }) => id)).size).toBe(105);
  const page = await nova.admin.skills.list({ limit: 2 });
  await nova.admin.skills.delete({ id: page.data[1]!.id });
  expect((await nova.admin.skills.list({ cursor: page.nextCursor! })).data[0]).toEqual(all[2]);
});

test('the OpenAPI document describes every REST route, and Nova can read it as an API', async () => {
  const document = await (await raw('/v1/openapi.json')).text();
  expect((await nova.admin.apis.inspect({ document })).operationCount).toBe(restRoutes.length);
});

test("the window's own routes are not on REST", async () => {
  expectTypeOf(nova.admin.approvals).toHaveProperty('approve');
  expectTypeOf(nova.admin.approvals).not.toHaveProperty('keepEdits');
  const windowOnly = [...routeTable].filter(([, route]) => route.audience === 'window');
  expect(windowOnly.map(([name]) => name).toSorted()).toEqual([
    'activity.deletedAssistants',
    'activity.groups',
    'apis.fetchDocument',
    'approvals.approveAndAccept',
    'approvals.calls',
    'approvals.history',
    'approvals.inbox',
    'approvals.inputSchema',
    'approvals.keepEdits',
    'approvals.previewChanged',
    'connections.tryCall',
    'operations.changes',
    'operations.try',
    'settings.overview',
  ]);
  for (const [, { path, method }] of windowOnly)
    expect((await raw(path.replace(':id', ids.connections!), { method })).status).toBe(404);
});

test.each([
  { host: 'evil.example' },
  { origin: 'https://evil.example' },
  { origin: 'http://localhost:1' },
  { origin: 'null' },
])('turns away a request with %j', async (headers) => {
  const status = await new Promise((resolve) => {
    const options = { headers: { authorization: `Bearer ${ADMIN_KEY}`, ...headers } };
    httpRequest(`${nova.url}/v1/secrets`, options, (response) => resolve(response.resume().statusCode)).end();
  });
  expect(status).toBe(403);
});

test('deleting a workspace takes everything in it, and the first one stays', async () => {
  const { id } = await nova.admin.workspaces.create({ name: 'Short-lived' });
  const token = await tokenWith(managementPermissions, id);
  const inside = nova.clientFor(token);
  await inside.secrets.create({ name: 'key', value: 'a value' });
  await inside.toolServers.register({ name: 'private', ...upstream.registration });
  await nova.admin.workspaces.delete({ id });
  expect((await refusalOf(inside.secrets.list())).status).toBe(401);
  expect([...nova.gateway.store.secrets.in(id), ...nova.gateway.store.sources.in(id)]).toEqual([]);
  const first = (await nova.admin.workspaces.list()).data[0]!;
  expect((await refusalOf(nova.admin.workspaces.delete({ id: first.id }))).code).toBe('workspace_in_use');
  expect(nova.logged).toEqual([]);
});
