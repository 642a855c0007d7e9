import { gateScene, refusalOf, type SceneOptions } from './gate-scene.ts';
import { jsonOf } from './mcp-client.ts';

export const step = (operation_id: string, args: object = {}) => ({ operation_id, arguments: args });
export const idFrom = ($step: number, pointer = '/id') => ({ $step, pointer });

/** A quote, then an invoice for it, then a note that needs neither. */
export const job = [
  step('create_quote', { amount: 5 }),
  step('send_invoice', { quote_id: idFrom(1) }),
  step('add_note', { text: 'Done' }),
];

/** A tool server whose tools can be made to answer otherwise, to fail or to hang. */
export async function planScene(options: SceneOptions = {}) {
  const answers: Record<string, () => unknown> = { create_quote: () => '{"id":"q_1"}' };
  const tool = (name: string, properties: object) => ({
    name,
    inputSchema: { type: 'object', properties },
    run: () => answers[name]?.() ?? `${name} worked`,
  });
  const tools = [
    { name: 'list_quotes', readOnly: true },
    tool('create_quote', { amount: { type: 'number' } }),
    tool('send_invoice', { quote_id: { type: 'string', pattern: '^q_' }, to: { type: 'string' } }),
    tool('add_note', { text: { type: 'string' } }),
  ];
  const scene = await gateScene({ tools, ...options });
  const propose = (steps: object[] = job) =>
    scene.call('propose_plan', { title: 'Quote and invoice', steps });
  return {
    ...scene,
    answers,
    propose,
    ask: async (steps?: object[]) =>
      scene.nova.admin.approvals.get({ id: (await refusalOf(propose(steps))).detail.approval_id }),
    collect: (approval_id: string) => scene.call('wait_for_approval', { approval_id }),
    requests: async () => jsonOf(await scene.call('whoami')).requests,
  };
}

export function statusesOf(result: any): string[] {
  const { status, steps } = jsonOf(result);
  return [status, ...steps.map((each: any) => each.status)];
}
