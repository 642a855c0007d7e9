import type { AskReason } from '../../../shared/contract/approvals.ts';
import { overrideOf } from '../catalogue/operation.ts';
import type { AdmittedCall } from '../gate/call.ts';

/** Why a call needs a yes, or null. The first line that applies decides. */
export function whyAsk(call: AdmittedCall, repeatsUncertainWrite: boolean): AskReason | null {
  const { source, name, review, readOnly } = call.operation;
  if (repeatsUncertainWrite) return 'uncertain_write';
  if (review === 'changed') return 'changed_tool';
  if (call.offHours) return 'outside_hours';

  const override = overrideOf(source, name).approval;
  if (override) return override === 'ask' ? 'always' : null;

  if (source.approval) {
    const gated = source.gatedTools?.includes(name) ?? true;
    return gated && source.approval !== 'never' ? source.approval : null;
  }
  return !readOnly && call.connection.askBeforeWrites ? 'write' : null;
}

export function hookMayAnswer(why: AskReason): boolean {
  return why === 'always' || ruleMayWaive(why);
}

export function ruleMayWaive(why: AskReason): boolean {
  return why === 'write' || why === 'once';
}
