import { describe, expect, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { initialize, settle, startScene } from '../support/mcp-scene.ts';

const name = 'mcp__billing__print_invoice';
const call = { id: 1, method: 'tools/call', params: { name, arguments: {} } };

/** A write whose answer is far larger than a socket's buffers. */
async function setUp() {
  const { nova, addServer, addConnection } = await startScene();
  const image = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(16 * MiB) };
  const content: object[] = [image];
  const run = () => ({ content: content.splice(0) });
  const billing = await addServer('billing', { tools: [{ name: 'print_invoice', run }] });
  const connection = await addConnection({ approvalWaitMs: 0 });
  const send = (path: string, body?: object) =>
    fetch(nova.url + path, {
      headers: { authorization: `Bearer ${connection.token}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
  const repeat = () =>
    nova
      .clientFor(connection.token)
      .operations.call({ id: name, arguments: {} })
      .then(
        () => 'sent',
        (error) => error.detail.why,
      );
  return { ...connection, billing, send, repeat };
}

/** Each makes the call, and gives the body that its answer comes in. */
const ways: Record<string, (scene: Awaited<ReturnType<typeof setUp>>) => Promise<Response['body']>> = {
  REST: async ({ send }) => (await send(`/v1/operations/${name}/call`, { arguments: {} })).body,
  'a session': async ({ openSession }) => (await (await openSession()).post(call)).body,
  'a batch': async ({ openSession }) => (await (await openSession('2025-03-26')).post([call])).body,
  '2026-07-28': async ({ postStateless }) => (await postStateless(call)).body,
  '2026-07-28, from a client that can be asked for input': async ({ postStateless }) =>
    (await postStateless({ ...call, capabilities: { elicitation: {} } })).body,
  async 'HTTP+SSE'({ send }) {
    const { body } = await send('/sse');
    const reader = body!.getReader();
    const path = /data: (\S+)/.exec(Buffer.from((await reader.read()).value!).toString())![1]!;
    reader.releaseLock();
    for (const message of [initialize('2024-11-05'), call]) await send(path, { jsonrpc: '2.0', ...message });
    return body;
  },
};

describe.each(Object.entries(ways))('over %s', (_, makeCall) => {
  async function readAndHangUp(enough: (tail: string) => boolean) {
    const scene = await setUp();
    let tail = '';
    for await (const chunk of (await makeCall(scene))!) {
      tail = (tail + Buffer.from(chunk).toString()).slice(-400);
      if (enough(tail)) break;
    }
    await settle();
    return scene;
  }

  test('a write whose answer is cut off on its way is not sent again unasked', async () => {
    const { billing, repeat } = await readAndHangUp((tail) => tail.endsWith('AAAA'));
    expect(await repeat()).toBe('uncertain_write');
    expect(billing.calls).toHaveLength(1);
  });

  test('a write whose answer was read to its end can be repeated', async () => {
    const { repeat } = await readAndHangUp((tail) => /AAAA".*[}\]]\s*$/.test(tail));
    expect(await repeat()).toBe('sent');
  });
});
