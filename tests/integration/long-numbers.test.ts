import { describe, expect, test } from 'vitest';
import { runCommand } from '../support/command.ts';
import { gateScene } from '../support/gate-scene.ts';
import { errorOf } from '../support/mcp-client.ts';
import { startScene } from '../support/mcp-scene.ts';

const ID = '9007199254740993';

test('arguments sent as a string are refused rather than rounded', async () => {
  const scene = await gateScene();
  const args = { operation_id: 'list_invoices', arguments: `{"id": ${ID}}` };
  const result = await (await scene.mcp()).callTool({ name: 'call_nova_operation', arguments: args });
  expect(errorOf(result).message).toContain(ID);
  expect(scene.sent()).toEqual([]);
});

test.each([`{"id": ${ID}}`, `id: ${ID}`])('the command refuses the arguments %s', async (typed) => {
  const { nova, connection, sent } = await gateScene();
  const { code, stderr } = await runCommand(['operations', 'call', 'list_invoices', '--arguments', typed], {
    home: nova.root,
    env: { NOVA_TOKEN: connection.token, NOVA_DATA_DIR: nova.dataDir },
  });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('arguments.id') });
  expect(sent()).toEqual([]);
});

describe.each([false, true])('structured content from a source with trusted: %s', (trusted) => {
  async function setUp(fields?: object) {
    const { nova, addServer, addConnection } = await startScene();
    const intercept = (_: unknown, response: any, message: any) => {
      if (message?.method !== 'tools/call') return false;
      const result = `{"content":[],"structuredContent":{"invoices":[{"id":${ID}}]}}`;
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(`{"jsonrpc":"2.0","id":${message.id},"result":${result}}`);
      return true;
    };
    const inputSchema = { type: 'object', properties: { id: { maximum: JSON.rawJSON(ID) } } };
    const tools = [{ name: 'find', readOnly: true, inputSchema }];
    await addServer('billing', { tools, intercept }, { trusted, ...fields });
    const { id, postStateless, openSession } = await addConnection();
    return { nova, id, postStateless, post: (await openSession()).post };
  }
  const call = (name: string, args: object) => ({
    id: 1,
    method: 'tools/call',
    params: { name, arguments: args },
  });
  const exactly = new RegExp(`"id\\\\?":${ID}}`);

  test('keeps every digit in both eras', async () => {
    const { post, postStateless } = await setUp();
    for (const send of [post, postStateless]) {
      expect(await (await send(call('mcp__billing__find', { id: 1 }))).text()).toMatch(exactly);
    }
  });

  test('keeps every digit on its way to the window', async () => {
    const { nova, id } = await setUp();
    const answer = await nova.nova.asPerson('connections.tryCall', { id, operationId: 'find' });
    expect(JSON.stringify(structuredClone(answer))).toMatch(exactly);
  });

  test('keeps every digit as a job', async () => {
    const { post } = await setUp({ asyncTools: ['find'] });
    const [jobId] = /job_(?!id)[\w-]+/.exec(await (await post(call('mcp__billing__find', {}))).text())!;
    expect(await (await post(call('get_job', { job_id: jobId }))).text()).toMatch(exactly);
  });
});
