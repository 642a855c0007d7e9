import type { CallToolResult } from '@modelcontextprotocol/server';
import { KiB } from '../../../shared/limits.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { PlanAnswer } from '../plans/plans.ts';
import { allBlocks, textOf } from '../results/content.ts';

const SKIPPED = 'The person left out the skipped steps. Do not send them in another way.';
const STOPPED =
  'The plan stopped at its first error. Steps that are ok have run: leave them out of a new plan.';

/** The steps share what one call's result may take, so that a long plan does not fill the model's context. */
export function sharedCap({ operation }: AdmittedCall, { steps }: PlanAnswer): number {
  const sharing = steps.filter(({ result }) => result).length;
  return Math.max(Math.floor(operation.source.resultCapBytes / sharing), KiB);
}

/** `shaped` has each step's result, capped and enveloped. Pictures and sounds follow the JSON, in the steps' order. */
export function planAnswer(
  { status, steps, notes }: PlanAnswer,
  shaped: (CallToolResult | undefined)[],
): CallToolResult {
  const blocks = shaped.map((result) => (result ? allBlocks(result) : []));
  const answers = steps.map((step, index) => {
    const texts = [...(blocks[index] ?? []).flatMap((block) => textOf(block) ?? []), ...(step.notes ?? [])];
    const result = step.error ? { error: step.error } : texts.length > 0 ? texts.join('\n') : null;
    return { status: step.status, result };
  });
  const advice = [
    ...notes,
    ...(status === 'stopped' ? [STOPPED] : []),
    ...(steps.some((step) => step.status === 'skipped') ? [SKIPPED] : []),
  ];
  const answer = { status, steps: answers, ...(advice.length > 0 && { note: advice.join(' ') }) };
  const media = blocks.flat().filter((block) => textOf(block) === undefined);
  return { content: [{ type: 'text', text: JSON.stringify(answer) }, ...media] };
}
