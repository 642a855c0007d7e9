import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { whenRead } from '../../electron/commands/when-read.ts';
import type { InputOf } from '../../shared/client/client.ts';
import { answerWith, openApi, startApiServer, type ApiServer } from '../support/api-server.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';

let test: TestNova;
let server: ApiServer;
let id: string;

beforeEach(async () => {
  [test, server] = await Promise.all([startTestNova(), startApiServer()]);
});
afterEach(async () => {
  await Promise.all([test.close(), server.close()]);
  expect(test.logged).toEqual([]);
});

/** From `{'DELETE /pets/{id}': 'name key key'}`, where the keys are its `x-permissions`. */
function documentOf(routes: Record<string, string>) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [route, words] of Object.entries(routes)) {
    const [method, path] = route.split(' ') as [string, string];
    const [operationId, ...keys] = words.split(' ');
    (paths[path] ??= {})[method.toLowerCase()] = { operationId, 'x-permissions': keys };
  }
  return openApi(paths);
}

const GET = 'GET /pets/{id}';
const DELETE = 'DELETE /pets/{id}';
const FIRST = { [GET]: 'get', [DELETE]: 'delete' };
const RENAMED = { [GET]: 'show', [DELETE]: 'remove' };
const SWAPPED = { [GET]: 'delete', [DELETE]: 'get' };
type Routes = Record<string, string>;
const OUTCOMES: Routes = {
  approval_required: 'asks',
  operation_not_found: 'refused',
  missing_permission: 'refused',
};
type Policy = Omit<InputOf<'apis.update'>, 'id'>;

async function register(routes: Routes, policy: Policy = {}, byUrl = false) {
  server.respond = answerWith(200, documentOf(routes));
  const api = await test.admin.apis.register({
    name: 'pets',
    baseUrl: server.url,
    allowPrivateNetwork: true,
    ...(byUrl ? { documentUrl: `${server.url}/api.json` } : { document: documentOf(routes) }),
    ...(policy as object),
  });
  ({ id } = await whenRead(test.admin, api));
}

async function replace(routes: Routes, policy: Policy = {}) {
  return whenRead(test.admin, await test.admin.apis.update({ id, document: documentOf(routes), ...policy }));
}

async function fetchAgain(routes: Routes) {
  server.respond = answerWith(200, documentOf(routes));
  await test.admin.apis.test({ id });
}

/** Returns a function that says what a call to each route comes to. */
async function assistant(fields: Partial<InputOf<'connections.create'>> = {}) {
  const connection = await test.addConnection({ approvalWaitMs: 0, askBeforeWrites: false, ...fields });
  const outcomes = async () => {
    const results: Routes = {};
    for (const { id: operation, method, path } of (await test.admin.apis.operations({ id })).data) {
      const args = Object.fromEntries([...path!.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, '7']));
      const call = test.clientFor(connection.token).operations.call({ id: operation, arguments: args });
      results[`${method} ${path!.replace(/\{\w+\}/g, '{id}')}`] = await call.then(
        () => 'runs',
        ({ code }) => OUTCOMES[code] ?? code,
      );
    }
    return results;
  };
  return Object.assign(outcomes, { id: connection.id });
}

describe.each([
  ['supplied', false],
  ['fetched again and accepted', true],
])('when a document is %s', (_how, byUrl) => {
  const change = async (routes: Routes) => {
    if (!byUrl) return replace(routes);
    await fetchAgain(routes);
    await fetchAgain(routes);
    return test.admin.apis.acceptChanges({ id });
  };
  const only = (...keys: string[]) => ({ permissions: keys.map((key) => `pets.${key}`) });

  it.each<[string, Policy, Partial<InputOf<'connections.create'>>, string]>([
    ['blockedTools', { blockedTools: ['delete'] }, {}, 'refused'],
    ['allowedTools', { allowedTools: ['get'] }, {}, 'refused'],
    ['gatedTools', { approval: 'always', gatedTools: ['delete'] }, {}, 'asks'],
    ['an ask override', { overrides: { delete: { approval: 'ask' } } }, {}, 'asks'],
    ['an allow override', { approval: 'always', overrides: { get: { approval: 'allow' } } }, {}, 'asks'],
    ['a readOnly override', { overrides: { get: { readOnly: true } } }, { askBeforeWrites: true }, 'asks'],
    ['a grant', {}, only('get'), 'refused'],
    ["a connection's allowedTools", {}, { toolFilters: { pets: { allowedTools: ['get'] } } }, 'refused'],
    ["a connection's blockedTools", {}, { toolFilters: { pets: { blockedTools: ['delete'] } } }, 'refused'],
    ["a connection's askTools", {}, { toolFilters: { pets: { askTools: ['delete'] } } }, 'asks'],
  ])('%s stays with its route', async (_setting, policy, connection, deleting) => {
    await register(FIRST, policy, byUrl);
    const outcomes = await assistant(connection);
    const otherParameter = { 'GET /pets/{pet}': 'one', 'DELETE /pets/{pet}': 'drop' };
    for (const routes of [SWAPPED, RENAMED, otherParameter, FIRST]) {
      await change(routes);
      expect(await outcomes()).toEqual({ [GET]: 'runs', [DELETE]: deleting });
    }
  });

  it('a rule stays with its route, and its condition with its parameter', async () => {
    await register(FIRST, { approval: 'once' }, byUrl);
    const outcomes = await assistant();
    const conditions = [{ argument: 'id', test: 'equals' as const, value: '7' }];
    await test.admin.rules.create({
      connectionId: outcomes.id,
      operationIds: ['api__pets__get'],
      conditions,
    });
    await change({ 'GET /pets/{pet}': 'delete', 'DELETE /pets/{pet}': 'get' });
    expect(await outcomes()).toEqual({ [GET]: 'runs', [DELETE]: 'asks' });
  });

  it('a denial stays with its route, and its exception with its parameter', async () => {
    await register(FIRST, {}, byUrl);
    const outcomes = await assistant();
    for (const [name, value] of [
      ['get', '7'],
      ['delete', '8'],
    ]) {
      const except = [{ argument: 'id', test: 'equals' as const, value }];
      await test.admin.rules.create({
        effect: 'deny',
        connectionId: null,
        operationIds: [`api__pets__${name}`],
        except,
      });
    }
    await change({ 'GET /pets/{pet}': 'show', 'DELETE /pets/{pet}': 'remove' });
    expect(await outcomes()).toEqual({ [GET]: 'runs', [DELETE]: 'denied_by_rule' });
  });

  it('a name on a new route keeps its restrictions and loses its permissions', async () => {
    await register(FIRST, { blockedTools: ['delete'] }, byUrl);
    const [everything, granted] = [await assistant(), await assistant(only('get'))];
    await test.admin.rules.create({ connectionId: everything.id, operationIds: ['api__pets__get'] });
    await change({ 'DELETE /pets': 'get', 'DELETE /v2/pets/{id}': 'delete' });
    expect(await everything()).toEqual({ 'DELETE /pets': 'runs', 'DELETE /v2/pets/{id}': 'refused' });
    expect(await granted()).toMatchObject({ 'DELETE /pets': 'refused' });
    expect((await test.admin.rules.list()).data).toEqual([]);
    await change(RENAMED);
    expect(await everything()).toMatchObject({ [DELETE]: 'refused' });
  });

  it('a key opens no route that it did not, except a new one that asks for it', async () => {
    await register({ [GET]: 'get read', [DELETE]: 'delete read destroy' }, {}, byUrl);
    const [reader, destroyer] = [await assistant(only('read')), await assistant(only('read', 'destroy'))];
    await change({ [GET]: 'get read', [DELETE]: 'delete read', 'GET /owners': 'owners read' });
    expect(await reader()).toEqual({ [GET]: 'runs', [DELETE]: 'refused', 'GET /owners': 'runs' });
    expect(await destroyer()).toMatchObject({ [DELETE]: 'runs' });
  });

  it('a pattern goes on blocking the routes that it did', async () => {
    await register(FIRST, {}, byUrl);
    const outcomes = await assistant({ toolFilters: { pets: { blockedTools: ['del*'] } } });
    await change(RENAMED);
    expect(await outcomes()).toEqual({ [GET]: 'runs', [DELETE]: 'refused' });
  });

  it('the API says what changed', async () => {
    await register({ ...FIRST, 'GET /old': 'old', 'PUT /pets': 'put' }, {}, byUrl);
    expect((await test.admin.apis.get({ id })).documentChanges).toBeNull();
    const api = await change({ ...FIRST, [DELETE]: 'remove', 'GET /new': 'new', 'PUT /pets': 'put admin' });
    expect(api.documentChanges).toMatchObject({
      counts: { added: 1, removed: 1, renamed: 1, changed: 1 },
      added: [{ name: 'new', route: 'GET /new' }],
      removed: [{ name: 'old', route: 'GET /old' }],
      renamed: [{ name: 'remove', was: 'delete', route: DELETE }],
      changed: [{ name: 'put' }],
    });
  });
});

it('until it is accepted, a fetched name on another route needs the person', async () => {
  await register(FIRST, {}, true);
  const outcomes = await assistant();
  await fetchAgain(SWAPPED);
  expect(await outcomes()).toEqual({ [GET]: 'asks', [DELETE]: 'asks' });
  await fetchAgain({ [GET]: 'show', 'DELETE /pets': 'delete' });
  expect(await outcomes()).toMatchObject({ 'DELETE /pets': 'asks' });
});

it('a policy that comes with a document is in its names, and lifts nothing while that is being read', async () => {
  await register(FIRST, { blockedTools: ['delete'] });
  const { token } = await test.addConnection({ askBeforeWrites: false });
  const call = () => test.clientFor(token).operations.call({ id: 'api__pets__delete', arguments: { id: 1 } });
  const asked = Promise.withResolvers<void>();
  server.respond = () => asked.resolve();
  const api = await test.admin.apis.update({ id, documentUrl: server.url, blockedTools: ['get'] });
  expect(api.blockedTools).toEqual(['get']);
  await asked.promise;
  await expect(call()).rejects.toMatchObject({ code: 'operation_not_found' });

  server.respond = answerWith(200, documentOf(SWAPPED));
  await test.restart();
  await vi.waitFor(() => test.admin.apis.operations({ id }), { timeout: 25_000 });
  expect(await (await assistant())()).toEqual({ [GET]: 'runs', [DELETE]: 'refused' });
});

it('a script that still uses the old names lifts nothing and loses nothing', async () => {
  const policy = { blockedTools: ['delete'] };
  await register(FIRST, policy);
  await replace(RENAMED, policy);
  expect(await replace(RENAMED, policy)).toMatchObject({ blockedTools: ['remove'], configVersion: 2 });
  const toolFilters = { pets: { askTools: ['get'] } };
  const connection = await test.addConnection({ permissions: ['pets.get'], toolFilters });
  expect(connection).toMatchObject({
    permissions: ['pets.show'],
    toolFilters: { pets: { askTools: ['show'] } },
  });
  const rule = await test.admin.rules.create({
    connectionId: connection.id,
    operationIds: ['api__pets__get'],
  });
  expect(rule.operationIds).toEqual(['api__pets__show']);
});

it('no stored state, as a crash would leave it, has a blocked route open or a grant on another route', async () => {
  const ROUTES = ['DELETE /a', 'GET /b', 'PUT /c', 'POST /d'];
  await register(
    Object.fromEntries(ROUTES.map((route, at) => [route, `n${at}`])),
    { blockedTools: ['n0'] },
    true,
  );
  const connection = await test.addConnection({ permissions: ['pets.n1'] });
  const { store } = test.gateway;
  const wrongs: string[] = [];
  const inspect = () => {
    const { grants } = store.connections.get(connection.id)!;
    for (const { name, brief } of store.operations.rows(id).filter(({ present }) => present)) {
      if (brief.path === '/a' && !store.sources.get(id)!.blockedTools!.includes(name))
        wrongs.push(`${name} is open`);
      if (brief.path !== '/b' && grants.includes(`${id}.${name}`)) wrongs.push(`${name} is granted`);
    }
  };
  store.events.on('recordChanged', inspect);
  test.nova.events.on('listsChanged', inspect);
  const step = fc.record({
    routes: fc.shuffledSubarray(ROUTES, { minLength: 2 }),
    names: fc.shuffledSubarray(['n0', 'n1', 'n2', 'n3', 'n4'], { minLength: 4 }),
    accepted: fc.boolean(),
  });
  let steps = 0;
  const story = fc.asyncProperty(step, async ({ routes, names, accepted }) => {
    const document = Object.fromEntries(routes.map((route, index) => [route, names[index]!]));
    await (steps++ < 25 ? fetchAgain(document) : replace(document));
    if (accepted) await test.admin.apis.acceptChanges({ id });
    inspect();
  });
  await fc.assert(story, { seed: 8, numRuns: 40, endOnFailure: true });
  expect(wrongs).toEqual([]);
});
