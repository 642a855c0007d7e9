import { expect, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { gateScene, refusalOf } from '../support/gate-scene.ts';

async function withLargeRequests() {
  const scene = await gateScene();
  const ids: string[] = [];
  for (const letter of ['a', 'b', 'c', 'd', 'e']) {
    const { token } = await scene.nova.addConnection({ name: letter, approvalWaitMs: 0 });
    const refusal = await refusalOf(scene.call('send_invoice', { to: letter.repeat(15 * MiB) }, token));
    ids.unshift(refusal.detail.approval_id);
  }
  return { ...scene, ids };
}

test('a page of large requests ends early, and its cursor leads through all of them', async () => {
  const { nova, ids } = await withLargeRequests();
  const seen: string[] = [];
  let cursor: string | null | undefined;
  do {
    const page = await nova.admin.approvals.list({ ...(cursor && { cursor }) });
    expect(JSON.stringify(page).length).toBeLessThan(64 * MiB);
    seen.push(...page.data.map(({ id }) => id));
    cursor = page.nextCursor;
  } while (cursor);
  expect(seen).toEqual(ids);
});

test("the window's lists hold no arguments, and deciding many answers with as many as fit", async () => {
  const { nova, ids } = await withLargeRequests();
  for (const list of ['approvals.inbox', 'approvals.history'] as const) {
    const { data } = await nova.nova.asPerson(list, {});
    expect(data).toHaveLength(5);
    expect(JSON.stringify(data).length).toBeLessThan(10_000);
  }
  const answer = await nova.admin.approvals.decide({ ids, decision: 'deny' });
  expect(answer).toMatchObject({ hasMore: true });
  expect(JSON.stringify(answer).length).toBeLessThan(64 * MiB);
  expect((await nova.nova.asPerson('approvals.history', { status: 'denied' })).data).toHaveLength(5);
});
