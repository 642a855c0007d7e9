import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { Api } from '../../shared/contract/apis.ts';
import { connectClient, jsonOf } from '../support/mcp-client.ts';
import { startTestNova, type TestNova } from '../support/nova.ts';

let test: TestNova;
let sample: Api;
let token: string;

beforeEach(async () => {
  test = await startTestNova();
  sample = await test.admin.apis.addSample();
  ({ token } = await test.addConnection({ askBeforeWrites: false }));
});
afterEach(() => test.close());

async function call(name: string, args = {}) {
  return jsonOf(
    (await test.clientFor(token).operations.call({ id: `api__field__${name}`, arguments: args })) as any,
  );
}

const quote = {
  account_id: 'acc_1001',
  line_items: [{ description: 'Labor', quantity: 3, unit_price: 95.1 }],
};

describe('the sample', () => {
  it('is added once, ready, with the operations that the manual names', async () => {
    expect(sample).toMatchObject({ name: 'field', sample: true, status: 'ready', faults: [] });
    expect(await test.admin.apis.addSample()).toEqual(sample);
    const manual = readFileSync(new URL('../../docs/sample.md', import.meta.url), 'utf8').split('\n');
    for (const { name, permissions } of (await test.admin.apis.operations({ id: sample.id })).data) {
      const row = manual.findLast((line) => line.startsWith('|') && line.includes(`\`${name}\``));
      expect(row?.match(/field\.[\w.]+/g)).toEqual(permissions);
    }
  });

  it('shows a read, an approval and its result', async () => {
    const client = await connectClient(test.url, (await test.addConnection({ name: 'Careful' })).token);
    const tools = (await client.listTools()).tools.map(({ name }) => name);
    expect(tools).toEqual(
      expect.arrayContaining(['list_accounts', 'create_quote', 'send_invoice', 'schedule_work_order']),
    );
    const prompts = (await client.listPrompts()).prompts.map(({ name }) => name);
    expect(prompts).toEqual(expect.arrayContaining(['create_quote_for_customer', 'schedule_work_order']));
    expect(jsonOf(await client.callTool({ name: 'list_accounts' }))).toHaveLength(5);

    const held = client.callTool({ name: 'create_quote', arguments: { body: quote } });
    await test.admin.approvals.approve({ id: (await test.pendingApproval()).id });
    expect(jsonOf(await held)).toMatchObject({ id: 'quo_2002', total: 285.3 });

    const found = jsonOf(
      await client.callTool({ name: 'find_operations', arguments: { query: 'void an agreement' } }),
    );
    expect(found.items[0]).toMatchObject({
      name: 'post_agreements_by_agreement_void',
      permissions: ['field.agreements.void'],
    });
    await client.close();
  });

  it('follows a job from its quote to its payment', async () => {
    const order = await call('accept_quote', { quote_id: (await call('create_quote', { body: quote })).id });
    const body = { starts_at: '2030-03-04T09:00:00Z', crew_id: 'crew_south' };
    await call('schedule_work_order', { work_order_id: order.id, body });
    await expect(call('schedule_work_order', { work_order_id: 'wo_3001', body })).rejects.toMatchObject({
      detail: { upstream_status: 409 },
    });
    const invoice = await call('complete_work_order', { work_order_id: order.id });
    await call('send_invoice', { invoice_id: invoice.id });
    expect(await call('get_account', { account_id: 'acc_1001' })).toMatchObject({ balance_due: 285.3 });
    await call('record_payment', { invoice_id: invoice.id });
    expect(await call('get_account', { account_id: 'acc_1001' })).toMatchObject({ balance_due: 0 });
  });

  it('keeps its records and address across a restart, and moves if its port is taken', async () => {
    await call('post_agreements_by_agreement_void', { agreement_uid: 'agr_5001' });
    await test.restart();
    expect((await test.admin.apis.get({ id: sample.id })).baseUrl).toBe(sample.baseUrl);
    await test.nova.close();
    const squatter = createServer().listen(Number(new URL(sample.baseUrl).port), '127.0.0.1');
    await once(squatter, 'listening');
    await test.start();
    expect(await call('list_agreements', { status: 'void' })).toMatchObject([{ uid: 'agr_5001' }]);
    squatter.close();
  });

  it('does not answer a web page', async () => {
    expect(
      (await fetch(`${sample.baseUrl}/v1/accounts`, { headers: { origin: 'https://example.com' } })).status,
    ).toBe(403);
  });

  it('takes its server, prompts and records with it when deleted', async () => {
    await call('delete_quote', { quote_id: 'quo_2001' });
    await test.admin.apis.delete({ id: sample.id });
    await expect(fetch(sample.baseUrl)).rejects.toThrow('fetch failed');
    expect((await test.admin.prompts.list()).data).toEqual([]);
    await test.admin.apis.addSample();
    expect(await call('list_quotes')).toHaveLength(1);
  });
});
