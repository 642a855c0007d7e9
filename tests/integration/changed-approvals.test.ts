import { describe, expect, test } from 'vitest';
import { billingTools, gateScene, refusalOf } from '../support/gate-scene.ts';
import { textOf } from '../support/mcp-client.ts';
import { heldFor } from '../support/preview-scene.ts';

const asked = { to: 'wrong@bakery.example', amount: 465 };
const changed = { to: 'office@bakery.example', amount: 465 };

async function withRequest(options = {}, args: Record<string, unknown> = asked) {
  const scene = await gateScene(options);
  const { approvals } = scene.nova.admin;
  const ask = (sent = args) => heldFor(scene.nova, scene.call('send_invoice', sent));
  return {
    ...scene,
    approvals,
    ask,
    id: (await ask()).id,
    received: () => scene.upstream.calls.map((call) => call.arguments),
  };
}

describe('change, then approve', () => {
  test('repeating the call runs the changed one, once, and says what changed', async () => {
    const { nova, id, call, ask, received } = await withRequest();
    expect(await nova.admin.approvals.approve({ id, arguments: changed })).toMatchObject({
      status: 'approved',
      arguments: changed,
      originalArguments: asked,
      preview: { subject: changed.to },
    });
    await nova.restart();
    const note = (await call('send_invoice', asked)).content.at(-1).text;
    expect(note).toMatch(/^Note from Nova: the person changed/);
    expect(note).toContain(
      '{"argument":"/to","you_gave":"wrong@bakery.example","changed_to":"office@bakery.example"}',
    );
    expect((await ask()).id).not.toBe(id);
    expect(received()).toEqual([changed]);
    const [row] = (await nova.admin.activity.list({ write: true })).data;
    expect(row).toMatchObject({
      arguments: JSON.stringify(changed),
      subject: changed.to,
      approvalId: id,
      wasChanged: true,
    });
  });

  test('calls that still wait share the changed one, as does wait_for_approval', async () => {
    const { nova, approvals, id, mcp, call, changeConnection, received } = await withRequest();
    await changeConnection({ approvalWaitMs: 60_000 });
    const client = await mcp();
    const waiting = [
      call('send_invoice', asked),
      client.callTool({ name: 'wait_for_approval', arguments: { approval_id: id } }),
    ];
    await expect
      .poll(async () =>
        (await nova.admin.activity.list({ outcome: 'running' })).data.filter(({ held }) => held),
      )
      .toHaveLength(2);
    await approvals.approve({ id, arguments: changed });
    for (const result of await Promise.all(waiting))
      expect(JSON.stringify(result)).toContain('the person changed');
    expect(received()).toEqual([changed]);
  });

  test('an assistant that sends the changed call itself uses the same yes', async () => {
    const { approvals, id, call, ask, received } = await withRequest();
    await approvals.approve({ id, arguments: changed });
    expect(textOf(await call('send_invoice', changed))).not.toContain('Note from Nova');
    await ask();
    expect(received()).toEqual([changed]);
  });

  test('a rule that covers the original does not send it under that yes', async () => {
    const { approvals, id, call, received } = await withRequest();
    await approvals.approve({ id, arguments: changed, rule: {} });
    await call('send_invoice', asked);
    expect(received()).toEqual([changed]);
  });

  test('a rule for the value that was turned down is refused', async () => {
    const { approvals, id } = await withRequest();
    const rule = { conditions: [{ argument: 'to', test: 'equals' as const, value: asked.to }] };
    expect((await refusalOf(approvals.approve({ id, arguments: changed, rule }))).message).toContain(
      'no longer meets',
    );
    expect((await approvals.get({ id })).status).toBe('pending');
  });

  test('a credential that the person types is sent, and not told to the assistant', async () => {
    const { approvals, id, call, received } = await withRequest();
    const typed = { ...asked, to: `ghp_${'a1B2'.repeat(9)}` };
    await approvals.approve({ id, arguments: typed });
    expect((await call('send_invoice', asked)).content.at(-1).text).toContain('"changed_to":"[secret]"');
    expect(received()).toEqual([typed]);
  });

  test('arguments that do not fit leave the request waiting, and the same ones are a plain yes', async () => {
    const { approvals, id } = await withRequest();
    const { code, detail } = await refusalOf(approvals.approve({ id, arguments: { amount: 'a lot' } }));
    expect([code, detail.problems[0].path]).toEqual(['invalid_arguments', '/amount']);
    expect(await approvals.approve({ id, arguments: { amount: '465', to: asked.to } })).toMatchObject({
      originalArguments: null,
    });
    expect((await refusalOf(approvals.approve({ id, arguments: changed }))).code).toBe(
      'approval_already_decided',
    );
  });

  test('a secret that was shown masked is sent whole, and cannot be half edited', async () => {
    const { nova, approvals, ask, call, received } = await withRequest();
    await nova.admin.secrets.create({ name: 'key', value: 'kept-in-the-vault-1234' });
    const args = { to: 'Key kept-in-the-vault-1234', amount: 1 };
    const { id, arguments: shown } = await ask(args);
    expect(
      (await refusalOf(approvals.approve({ id, arguments: { ...shown, to: 'My [secret]' } }))).status,
    ).toBe(400);
    expect(JSON.stringify(await approvals.approve({ id, arguments: { ...shown, amount: 2 } }))).not.toContain(
      'vault-1234',
    );
    await call('send_invoice', args);
    expect(received()).toEqual([{ ...args, amount: 2 }]);
  });

  test.for([false, true])('if it becomes uncertain, both are (after a restart: %s)', async (restarts) => {
    const arrived = Promise.withResolvers<void>();
    const run = () => new Promise(() => arrived.resolve());
    const { nova, approvals, id, mcp, ask, changeConnection } = await withRequest({
      tools: [{ ...billingTools[1]!, run }],
    });
    await approvals.approve({ id, arguments: changed });
    const cancel = new AbortController();
    const client = await mcp();
    client
      .callTool({ name: 'mcp__billing__send_invoice', arguments: asked }, { signal: cancel.signal })
      .catch(() => {});
    await arrived.promise;
    if (restarts) await nova.restart();
    else cancel.abort();
    await expect
      .poll(async () => (await nova.admin.activity.list({ write: true })).data[0]?.stage)
      .toBe('uncertain');
    await changeConnection({ askBeforeWrites: false });
    expect([(await ask(asked)).why, (await ask(changed)).why]).toEqual([
      'uncertain_write',
      'uncertain_write',
    ]);

    await changeConnection({ askBeforeWrites: true });
    const other = await ask({ amount: 1 });
    const approve = () => nova.admin.approvals.approve({ id: other.id, arguments: changed });
    expect((await refusalOf(approve())).message).toContain('may have run');
    expect(await approve()).toMatchObject({ why: 'uncertain_write', status: 'approved' });
  });
});

describe('withdrawing a yes', () => {
  test('nothing is sent under it, and a repeat asks again', async () => {
    const { approvals, id, mcp, ask, received } = await withRequest();
    expect((await refusalOf(approvals.withdraw({ id }))).status).toBe(409);
    await approvals.approve({ id, arguments: changed });
    expect(await approvals.withdraw({ id })).toMatchObject({ status: 'void', takenBack: true });
    const waited = await (
      await mcp()
    ).callTool({ name: 'wait_for_approval', arguments: { approval_id: id } });
    expect(textOf(waited)).toContain('took back their yes');
    expect(await ask()).toMatchObject({ status: 'pending', arguments: asked });
    expect(received()).toEqual([]);
  });

  test('one that has been used cannot be taken back', async () => {
    const { approvals, id, call } = await withRequest();
    await approvals.approve({ id });
    await call('send_invoice', asked);
    expect(await refusalOf(approvals.withdraw({ id }))).toMatchObject({
      status: 409,
      detail: { status: 'used' },
    });
  });
});
