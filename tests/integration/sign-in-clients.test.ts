import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openSignInPage } from '../support/browser-sign-in.ts';
import { jsonOf } from '../support/mcp-client.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';

const info = { name: 'editor', version: '1.0.0' };

/** What an assistant remembers of its sign-in, in the shape that both SDK lines take. */
function memoryProvider() {
  const saved: Record<string, any> = {};
  const redirectUrl = 'http://127.0.0.1:1/callback';
  return {
    saved,
    redirectUrl,
    clientMetadata: { client_name: 'Editor', redirect_uris: [redirectUrl] },
    state: () => 'some state',
    clientInformation: () => saved.client,
    saveClientInformation: (client: unknown) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens: unknown) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier: string) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery: unknown) => void (saved.discovery = discovery),
    redirectToAuthorization: (url: URL) => void (saved.browserUrl = url),
  };
}
type Provider = ReturnType<typeof memoryProvider>;

interface Assistant {
  connect(): Promise<void>;
  finishAuth(answer: Record<string, string>): Promise<void>;
  call(name: string): Promise<any>;
}

function current(mode: 'legacy' | { pin: '2026-07-28' }) {
  return (authProvider: Provider): Assistant => {
    const client = new Client(info, { versionNegotiation: { mode } });
    const transport = new StreamableHTTPClientTransport(new URL('/mcp', nova.url), { authProvider });
    onTestFinished(() => client.close());
    return {
      connect: () => client.connect(transport),
      finishAuth: (answer) => transport.finishAuth(new URLSearchParams(answer)),
      call: (name) => client.callTool({ name, arguments: {} }),
    };
  };
}

function older(Transport: typeof OldTransport | typeof SSEClientTransport, path: string) {
  return (authProvider: Provider): Assistant => {
    const client = new OldClient(info);
    const transport = new Transport(new URL(path, nova.url), { authProvider });
    onTestFinished(() => client.close());
    return {
      connect: () => client.connect(transport),
      finishAuth: ({ code }) => transport.finishAuth(code!),
      call: (name) => client.callTool({ name, arguments: {} }),
    };
  };
}

let nova: TestNova;
let server: TestToolServer;

beforeAll(async () => {
  const tools = [{ name: 'look', readOnly: true }, { name: 'post' }, { name: 'wipe' }];
  [nova, server] = await Promise.all([startTestNova(), startToolServer({ tools })]);
  await nova.addServer('notes', server.url);
});
afterAll(() => Promise.all([nova.close(), server.close()]));

/** The person, who finds the browser's code in Nova and allows the request. */
async function consent(provider: Provider, assistant: Assistant, permissions?: string[]) {
  const page = await openSignInPage(provider.saved.browserUrl);
  const request = (await nova.admin.consents.list({})).data.find(({ matchCode }) =>
    page.html.includes(matchCode),
  )!;
  const { connectionId } = await nova.admin.consents.approve({ id: request.id, permissions });
  await assistant.finishAuth(await page.answer());
  return { request, connectionId };
}

async function signIn(start: (provider: Provider) => Assistant, permissions?: string[]) {
  const provider = memoryProvider();
  const stranger = start(provider);
  await expect(stranger.connect()).rejects.toThrow(/unauthorized/i);
  const granted = await consent(provider, stranger, permissions);
  const assistant = start(provider);
  await assistant.connect();
  return { provider, assistant, ...granted };
}

const streamable = [
  ['SDK 2 on 2026-07-28', current({ pin: '2026-07-28' })],
  ['SDK 2 on 2025-11-25', current('legacy')],
  ['SDK 1', older(OldTransport, '/mcp')],
] as const;

test.each([...streamable, ['SDK 1 on HTTP+SSE', older(SSEClientTransport, '/sse')] as const])(
  '%s signs in with only the URL',
  async (_name, start) => {
    const { assistant, request, connectionId } = await signIn(start);
    expect(request).toMatchObject({
      clientName: 'Editor',
      amends: null,
      scopes: ['mcp:connect', '*:read', '*:write'],
    });
    expect(jsonOf(await assistant.call('whoami')).connection).toMatchObject({
      id: connectionId,
      name: 'Editor',
      signedIn: true,
      askBeforeWrites: true,
    });
    expect((await assistant.call('mcp__notes__look')).isError).toBeFalsy();
  },
);

describe.each(streamable)('%s', (_name, start) => {
  test('steps up to one more permission on the same connection, which keeps its limits', async () => {
    const { provider, assistant, connectionId: id } = await signIn(start, ['*:read']);
    const days = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
    const workingHours = { timeZone: 'UTC', windows: [{ days: [...days], start: '00:00', end: '24:00' }] };
    const limits = { callsPerMinute: 42, askBeforeWrites: false, workingHours };
    await nova.admin.connections.update({ id, ...limits });
    const sent = server.calls.length;

    await expect(assistant.call('mcp__notes__post')).rejects.toThrow(/unauthorized/i);
    const again = await consent(provider, assistant);

    expect(again.connectionId).toBe(id);
    expect(again.request.amends).toMatchObject({ connectionId: id, permissions: ['mcp:connect', '*:read'] });
    expect(await nova.admin.connections.get({ id })).toMatchObject({
      ...limits,
      permissions: ['mcp:connect', '*:read', 'notes.post'],
    });
    expect((await assistant.call('mcp__notes__post')).isError).toBeFalsy();
    expect(server.calls.slice(sent).map(({ name }) => name)).toEqual(['post']);
  });

  test('signs in again to the same connection after its token was rotated', async () => {
    const { provider, connectionId: id } = await signIn(start);
    await nova.admin.connections.rotate({ id });
    const lockedOut = start(provider);
    await expect(lockedOut.connect()).rejects.toThrow(/unauthorized/i);
    expect((await consent(provider, lockedOut)).connectionId).toBe(id);
    await expect(start(provider).connect()).resolves.toBeUndefined();
  });
});
