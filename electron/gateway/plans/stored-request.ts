import type { ApprovalRecord } from '../../store/record-types.ts';
import { callsOf } from '../approvals/life-cycle.ts';
import { stepArguments } from '../approvals/plan-preview.ts';
import type { RequestArguments } from '../approvals/request-arguments.ts';
import type { AssistantCaller, CallRequest } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { PlanRequest } from './plans.ts';

interface Needs {
  catalogue: Catalogue;
  requestArguments: RequestArguments;
}

/** The call or plan that an approval is for, as its assistant made it. It may run only under that approval. */
export function storedRequest(
  { catalogue, requestArguments }: Needs,
  approval: ApprovalRecord,
  caller: AssistantCaller,
): CallRequest | PlanRequest {
  const original = requestArguments.original(approval);
  const names = callsOf(approval).map(
    ({ operation, shown }) => catalogue.resolve(operation)?.id ?? shown.operationId,
  );
  const under = { caller, approvalId: approval.id };
  if (!approval.steps) return { ...under, name: names[0] ?? '', arguments: original };
  const steps = stepArguments(original).map((args, at) => ({ name: names[at] ?? '', arguments: args }));
  return { ...under, title: approval.shown.title ?? '', steps };
}
