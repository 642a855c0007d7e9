import { expect } from 'vitest';
import type { Approval } from '../../shared/contract/approvals.ts';
import { gateScene, refusalOf, type SceneOptions } from './gate-scene.ts';
import type { TestNova } from './nova.ts';

/** The approval that a call is held for, as it can first be read. */
export async function heldFor(nova: TestNova, call: Promise<unknown>): Promise<Approval> {
  const { code, detail } = await refusalOf(call);
  expect(code).toBe('approval_required');
  return nova.admin.approvals.get({ id: detail.approval_id });
}

/** The same approval, once its look-ups are over. */
export async function lookedUp(nova: TestNova, { id }: { id: string }): Promise<Approval> {
  await expect
    .poll(async () => (await nova.admin.approvals.get({ id })).lookingUp, { timeout: 10_000 })
    .toBe(false);
  return nova.admin.approvals.get({ id });
}

export const labelsOf = ({ preview }: Approval) =>
  Object.fromEntries(preview.labels.map(({ argument, text }) => [argument, text]));

export const warningsOf = ({ preview }: Approval) =>
  preview.warnings.map(({ code, argument }) => `${code} ${argument}`);

/** A tool server whose tools answer what the test tells them to. Those named like reads are marked so. */
export async function previewScene(names: string[], options: SceneOptions = {}) {
  let answer: unknown;
  const tools = [...new Set(names)].map((name) => ({
    name,
    readOnly: /^(get|list|search|fetch|read|echo)|snapshot/.test(name),
    run: () =>
      typeof answer === 'string' || (answer as any)?.content?.[0]?.type ? answer : JSON.stringify(answer),
  }));
  const scene = await gateScene({ tools, ...options });
  const ask = (name: string, args: Record<string, unknown>) => heldFor(scene.nova, scene.call(name, args));
  return {
    ...scene,
    ask,
    /** Runs a call to its end, with a yes if it needs one. */
    async run(name: string, args: Record<string, unknown>, result: unknown = { ok: true }) {
      answer = result;
      if (!tools.find((tool) => tool.name === name)?.readOnly)
        await scene.nova.admin.approvals.approve({ id: (await ask(name, args)).id });
      return scene.call(name, args);
    },
  };
}
