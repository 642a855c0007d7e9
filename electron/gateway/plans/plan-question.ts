import { PLAN_OPERATION, type AskReason } from '../../../shared/contract/approvals.ts';
import { listed } from '../../../shared/text.ts';
import type { StepRecord } from '../../store/approval-records.ts';
import { askedCall, type Question } from '../approvals/new-request.ts';
import type { AssistantCaller } from '../call/call.ts';
import type { LookUps } from '../gate/look-ups.ts';
import { worstEffect } from '../previews/previews.ts';
import type { CheckedStep, Plan } from './plan-checker.ts';

/** A long plan must not turn into hundreds of reads. */
const STEPS_LOOKED_UP = 20;
/** The plan is asked about for the first of these that any step has. */
const WEIGHTIEST_FIRST: AskReason[] = [
  'uncertain_write',
  'already_sent',
  'turned_down',
  'changed_tool',
  'rule',
  'doubt',
  'outside_hours',
  'always',
  'once',
  'write',
];

interface Proposal {
  title: string;
  plan: Plan;
  steps: CheckedStep[];
  caller: AssistantCaller;
}

/** The one request that stands for all of a plan's steps. */
export function planQuestion({ title, plan, steps, caller }: Proposal, lookUps: LookUps): Question {
  const records = steps.map(({ call, key, why, references, wasSentBefore }): StepRecord => ({
    ...askedCall(call, caller),
    callKey: key,
    why,
    needs: [...new Set(references.values().map(({ $step }) => $step))],
    wasSentBefore,
  }));
  const why = WEIGHTIEST_FIRST.find((reason) => steps.some((step) => step.why === reason)) ?? 'write';
  const sources = [...new Set(records.map(({ shown }) => shown.sourceName))];
  const lookUp = (): Promise<void> | undefined => {
    const known = steps.filter(({ call, references }) => references.size === 0 && !call.operation.readOnly);
    const readings = known.slice(0, STEPS_LOOKED_UP).flatMap(({ call }) => lookUps.start(call, caller) ?? []);
    return readings.length > 0 ? Promise.all(readings).then(() => undefined) : undefined;
  };
  return {
    asked: plan,
    why,
    arguments: {
      title,
      steps: steps.map((step) => ({ operation_id: step.call.operation.id, arguments: step.arguments })),
    },
    about: {
      operation: { sourceId: '', name: PLAN_OPERATION },
      callKey: plan.key,
      binding: plan.binding,
      shown: {
        connectionName: plan.connection.name,
        sourceName: listed(sources),
        operationId: PLAN_OPERATION,
        title,
        summary: '',
        effect: worstEffect(records.map(({ shown }) => shown.effect)) ?? 'unknown',
      },
      argumentsUnchecked: records.some(({ argumentsUnchecked }) => argumentsUnchecked),
      ruleId: records.find((step) => step.why === why)?.ruleId,
      steps: records,
    },
    lookUp,
  };
}
