import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { ClientOptions } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ADDRESS_FILE, LAUNCH_FILE, QUIT_FILE } from '../../shared/locations.ts';
import { bridgeCommand, read, startEntry, startWithHome } from '../support/assistant-configs.ts';
import { toolServerForTest } from '../support/for-test.ts';
import { eras, errorOf, jsonOf, textOf, type Era } from '../support/mcp-client.ts';
import { startToolServer, type TestTool } from '../support/tool-server.ts';
import { eventually } from '../support/waiting.ts';

const call = (name: string, args = {}) => ({ name: `mcp__shop__${name}`, arguments: args });

const tools: TestTool[] = [
  { name: 'echo', readOnly: true },
  { name: 'pay', run: () => new Promise(() => {}) },
  {
    name: 'ask',
    readOnly: true,
    async run(_, { mcpReq }) {
      await mcpReq.notify({
        method: 'notifications/progress',
        params: { progressToken: mcpReq._meta!.progressToken!, progress: 1 },
      });
      const { action } = await mcpReq.elicitInput({
        message: 'Sure?',
        requestedSchema: { type: 'object', properties: {} },
      });
      return action;
    },
  },
];

async function setUp(fields = { askBeforeWrites: false }) {
  const nova = await startWithHome();
  const shop = await startToolServer({
    tools,
    setUp(server) {
      server.registerCapabilities({ resources: { subscribe: true } });
      server.setRequestHandler('resources/list', () => ({
        resources: [{ uri: 'shop://stock', name: 'stock' }],
      }));
      server.setRequestHandler('resources/read', ({ params }) => ({
        contents: [{ uri: params.uri, text: '7' }],
      }));
      server.setRequestHandler('resources/subscribe', () => ({}));
    },
  });
  onTestFinished(() => shop.close());
  await nova.addServer('shop', shop.url);
  const env = {
    NOVA_TOKEN: (await nova.addConnection(fields)).token,
    NOVA_DATA_DIR: nova.dataDir,
    HOME: nova.home,
  };
  const bridge = (era: Era = '2025-11-25', options: ClientOptions = {}) =>
    startEntry(
      { ...bridgeCommand, env },
      { ...options, versionNegotiation: { mode: era === '2025-11-25' ? 'legacy' : { pin: era } } },
    );
  return { nova, shop, env, bridge };
}

/** The bridge with nothing between the test and its pipes. */
function rawBridge(env: Record<string, string>) {
  const child = spawn(bridgeCommand.command, bridgeCommand.args, {
    env: { SystemRoot: process.env.SystemRoot, ...env },
  });
  onTestFinished(() => void child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message: unknown) =>
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\r\n`);
  async function ask(message: unknown) {
    send(message);
    return JSON.parse((await lines.next()).value);
  }
  const initialize = (protocolVersion = '2025-11-25') =>
    ask(
      request(0, 'initialize', {
        protocolVersion,
        capabilities: {},
        clientInfo: { name: 'raw', version: '1' },
      }),
    );
  return { child, send, ask, initialize };
}

function request(id: number, method: string, params?: object) {
  return { jsonrpc: '2.0', id, method, params };
}

describe.each(eras)('an assistant of %s', (era) => {
  test('lists and calls, with any text intact', async () => {
    const client = await (await setUp()).bridge(era);
    const args = { note: `é😀\u2028\n${'x'.repeat(20_000)}` };
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('mcp__shop__echo');
    expect(jsonOf(await client.callTool(call('echo', args)))).toEqual(args);
    expect((await client.readResource({ uri: 'shop://été' })).contents).toMatchObject([
      { uri: 'shop://été' },
    ]);
  });

  test('gets progress and answers questions', async () => {
    const client = await (await setUp()).bridge(era, { capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
    const onprogress = vi.fn();
    expect(textOf(await client.callTool(call('ask'), { onprogress }))).toContain('decline');
    expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1 }));
  });

  test('can cancel a call', async () => {
    const { nova, shop, bridge } = await setUp();
    const cancel = new AbortController();
    const answer = (await bridge(era)).callTool(call('pay'), { signal: cancel.signal });
    await eventually(() => expect(shop.calls).toHaveLength(1));
    cancel.abort();
    await expect(answer).rejects.toThrow();
    await eventually(async () =>
      expect((await nova.admin.activity.list({})).data).toMatchObject([{ outcome: 'cancelled' }]),
    );
  });

  test('carries on when Nova restarts on another port, and still hears of changes', async () => {
    const { nova, shop, bridge } = await setUp();
    const client = await bridge(era);
    const heard: string[] = [];
    client.setNotificationHandler('notifications/tools/list_changed', () => void heard.push('tools'));
    client.setNotificationHandler(
      'notifications/resources/updated',
      ({ params }) => void heard.push(params.uri),
    );
    const { uri } = (await client.listResources()).resources.find(({ name }) => name === 'stock')!;
    if (era === '2025-11-25') await client.subscribeResource({ uri });
    else await client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] });

    await nova.nova.close();
    const answers = Promise.all([1, 2, 3].map((n) => client.callTool(call('echo', { n }))));
    await nova.start();
    expect((await answers).map(jsonOf)).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
    expect(shop.calls).toHaveLength(3);
    await eventually(async () => {
      await shop.resourceUpdated('shop://stock');
      expect(heard).toEqual(expect.arrayContaining(['tools', uri]));
    });
  });

  test('is told that a write cut off by a crash may have run, and it is not sent again', async () => {
    const { nova, shop, env, bridge } = await setUp();
    await nova.nova.close();
    const doomed = spawn(process.execPath, [bridgeCommand.args[0]!, 'serve', '--port', '0'], { env });
    onTestFinished(() => void doomed.kill());
    await once(doomed.stdout, 'data');
    const client = await bridge(era);
    const answer = client.callTool(call('pay'));
    await eventually(() => expect(shop.calls).toHaveLength(1));
    doomed.kill('SIGKILL');
    await once(doomed, 'exit');
    await nova.start();
    expect(errorOf(await answer).detail).toMatchObject({ may_have_run: true });
    await client.callTool(call('echo'));
    expect(shop.calls.map(({ name }) => name)).toEqual(['pay', 'echo']);
  });
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])(
  'revision %s works, batches and bad lines included',
  async (revision) => {
    const { nova, env } = await setUp();
    const bridge = rawBridge({ NOVA_TOKEN: env.NOVA_TOKEN, NOVA_URL: nova.url, HOME: nova.home });
    expect(await bridge.initialize(revision)).toMatchObject({ id: 0, result: { protocolVersion: revision } });
    bridge.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    expect(await bridge.ask('{oops')).toMatchObject({ id: null, error: { code: -32700 } });
    expect(await bridge.ask('7')).toMatchObject({ id: null, error: { code: -32600 } });
    expect(await bridge.ask([request(1, 'ping'), request(2, 'tools/call', call('echo'))])).toMatchObject([
      { id: 1, result: {} },
      { id: 2, result: { content: [{ type: 'text' }] } },
    ]);
  },
);

test('a 64-bit id in a request is refused, not rounded on its way', async () => {
  const { env, shop } = await setUp();
  const bridge = rawBridge(env);
  await bridge.initialize();
  const message = request(1, 'tools/call', call('echo', { id: JSON.rawJSON('9007199254740993') }));
  const answer = await bridge.ask(message);
  expect(answer.id).toBe(1);
  expect(JSON.stringify(answer)).toContain('The number 9007199254740993 has more digits');
  expect(shop.calls).toEqual([]);
});

test('a second bridge carries on when the first is killed', async () => {
  const { bridge } = await setUp();
  const [first, second] = await Promise.all([bridge(), bridge()]);
  process.kill(first.pid, 'SIGKILL');
  expect(jsonOf(await second.callTool(call('echo', { n: 1 })))).toEqual({ n: 1 });
});

test('it exits when its input closes, and a held call is not run afterwards', async () => {
  const { nova, shop, env } = await setUp({ askBeforeWrites: true });
  const bridge = rawBridge(env);
  await bridge.initialize();
  bridge.send(request(1, 'tools/call', call('pay')));
  const { id } = await nova.pendingApproval();
  bridge.child.stdin.end();
  expect(await once(bridge.child, 'exit')).toEqual([0, null]);
  await nova.admin.approvals.approve({ id });
  expect((await nova.admin.activity.list({})).data).toMatchObject([{ outcome: 'cancelled' }]);
  expect(shop.calls).toEqual([]);
});

describe('when Nova is not running', () => {
  async function stopped() {
    const { nova, env } = await setUp();
    await nova.nova.close();
    const inDataDir = (name: string) => join(nova.dataDir, name);
    const launchWith = (command: string, ...args: string[]) =>
      writeFileSync(inDataDir(LAUNCH_FILE), JSON.stringify({ command, args, env: { NOVA_PORT: '0' } }));
    return { env, inDataDir, launchWith };
  }

  test('two bridges start it and both get through', { timeout: 60_000 }, async () => {
    const { env, inDataDir, launchWith } = await stopped();
    launchWith(process.execPath, bridgeCommand.args[0]!, 'serve');
    onTestFinished(async () => {
      process.kill(JSON.parse(read(inDataDir(ADDRESS_FILE))).pid);
      if (process.platform !== 'win32')
        await eventually(() => expect(existsSync(inDataDir(ADDRESS_FILE))).toBe(false));
    });
    const answers = await Promise.all([rawBridge(env).initialize(), rawBridge(env).initialize()]);
    expect(answers).toMatchObject([{ result: {} }, { result: {} }]);
  });

  test('it is not started after the person has quit it', async () => {
    const { env, inDataDir, launchWith } = await stopped();
    launchWith(process.execPath, '-e', 'fs.writeFileSync(process.argv[1], "")', inDataDir('started'));
    writeFileSync(inDataDir(QUIT_FILE), '');
    expect((await rawBridge(env).initialize()).error.message).toMatch(/because it was quit\. Open Nova/);
    expect(existsSync(inDataDir('started'))).toBe(false);
  });

  test('an app that has been moved is named', async () => {
    const { env, inDataDir, launchWith } = await stopped();
    launchWith(inDataDir('gone'));
    expect((await rawBridge(env).initialize()).error.message).toMatch(/could not be started \(.*gone/);
  });

  test('the token does not go to whatever has taken the port of a Nova that crashed', async () => {
    const { env, inDataDir } = await stopped();
    const stranger = await toolServerForTest();
    const crashed = spawn(process.execPath, ['-e', '']);
    await once(crashed, 'exit');
    writeFileSync(inDataDir(ADDRESS_FILE), JSON.stringify({ url: stranger.url, pid: crashed.pid }));
    expect((await rawBridge(env).initialize()).error.message).toMatch(/Nova is not running\. Open Nova/);
    expect(stranger.requests).toEqual([]);
  });
});

test('a wrong or missing token is explained', async () => {
  const { env } = await setUp();
  const refused = await rawBridge({ ...env, NOVA_TOKEN: 'with a space' }).initialize();
  expect(refused.error.message).toMatch(/does not accept this assistant's token/);
  const { child } = rawBridge({ ...env, NOVA_TOKEN: '' });
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual([
    expect.stringContaining('no token in NOVA_TOKEN'),
    [1, null],
  ]);
});
