import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { gateScene, refusalOf, startReceiver } from '../support/gate-scene.ts';
import { eras, textOf, unwrap } from '../support/mcp-client.ts';

const EXPORT = 'mcp__billing__export';
const invoices = Array.from({ length: 200 }, (_, id) => ({ id, note: 'Überfällig 😀' }));
const whole = JSON.stringify({ invoices });
const image = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(4000) };
const tool = {
  name: 'export',
  readOnly: true,
  outputSchema: { type: 'object', required: ['invoices'] },
  run: () => ({ content: [{ type: 'text', text: whole }, image], structuredContent: { invoices } }),
};

test.each(eras)(
  'a client accepts a capped structured result, and reads it back whole after a restart (%s)',
  async (era) => {
    const { nova, mcp, call } = await gateScene({
      tools: [tool],
      source: { resultCapBytes: 2048 },
      connection: { toolLoading: 'full' },
    });
    const client = await mcp({ era });
    await client.listTools();
    const capped = await client.callTool({ name: EXPORT });
    expect(Buffer.byteLength(textOf(capped))).toBeLessThanOrEqual(2048);
    expect(capped.content).toContainEqual(image);

    await nova.restart();
    const reader = await mcp({ era });
    const request = JSON.parse(/read_result (\{.*?\})/.exec(textOf(capped))![1]!);
    let text = unwrap(textOf(capped));
    while (request.offset !== null) {
      const page = textOf(await reader.callTool({ name: 'read_result', arguments: request }));
      text += unwrap(page);
      request.offset = JSON.parse(page.split('\n').at(-1)!).next_offset;
    }
    expect(text).toBe(whole);

    const other = await nova.addConnection();
    expect((await refusalOf(call('read_result', { result_id: request.result_id }, other.token))).code).toBe(
      'result_not_found',
    );
  },
);

test('where the workspace stores no results, the handler gets the whole text, signed, and the disk none', async () => {
  const { nova, call, connection, changeConnection } = await gateScene({
    tools: [tool],
    source: { resultCapBytes: 2048 },
    at: new Date().toISOString(),
  });
  const overflow = async () => (await call(EXPORT))._meta['nova/overflow'];
  let status = 200;
  const handler = await startReceiver(() => ({ status }));
  const webhook = await nova.admin.webhooks.create({ url: handler.url, allowPrivateNetwork: true });
  await nova.admin.workspaces.update({ id: connection.workspaceId, storeResults: false });
  expect((await overflow()).recovery).toBe('none');

  await changeConnection({ resultHandlerId: webhook.id });
  const { recovery, resultId } = await overflow();
  const { body, headers } = handler.received[0]!;
  expect(recovery).toBe('remote-handler');
  expect(new Webhook(webhook.signingSecret).verify(body, headers as Record<string, string>)).toMatchObject({
    type: 'result.overflowed',
    data: { connectionId: connection.id, operationId: EXPORT, resultId, text: whole },
  });

  status = 503;
  expect((await overflow()).recovery).toBe('none');
  expect(existsSync(join(nova.dataDir, 'results'))).toBe(false);
});
