import { asStepReference, mapReferences } from '../../../shared/calls/step-references.ts';
import type { StepStatus } from '../../../shared/contract/approvals.ts';
import type { ErrorBody, Explain } from '../../../shared/errors.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import type { ApprovalRecord, PlanRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { PlanHistory } from '../approvals/plan-history.ts';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { AdmittedCall, AssistantCaller, CallHandle, PlanYes } from '../call/call.ts';
import type { Gate } from '../gate/gate.ts';
import type { CheckedStep, PlanProgress } from './plan-checker.ts';
import { idFrom } from './references.ts';

export interface PlanRunNeeds {
  store: Store;
  gate: Gate;
  planHistory: PlanHistory;
  explain: Explain;
}

export interface StepResult {
  status: StepStatus;
  /** Masked, but not yet capped or enveloped. */
  result?: CallToolResult;
  error?: ErrorBody['error'];
  notes?: string[];
}

export interface PlanResult {
  status: 'done' | 'stopped';
  steps: StepResult[];
}

interface Terms extends Pick<PlanProgress, 'isPersonActing' | 'hooks'> {
  caller: AssistantCaller;
  /** The request that the person approved, if the plan needed one. */
  approved: ApprovalRecord | undefined;
  onSending: (call: AdmittedCall) => void;
}

const TOO_LARGE =
  "Note from Nova: this step's result was not kept, because the plan's results are too large together.";

/** Sends a plan's steps in order, each through the gate, and stops at the first that fails. */
export class PlanRun {
  /** One for each step that has reached the gate. */
  readonly handles: CallHandle[] = [];
  readonly #needs: PlanRunNeeds;
  readonly #terms: Terms;
  readonly #results: StepResult[] = [];
  #record: PlanRecord;
  #room = limits.upstreamResponseBytes;

  /** `record` has been stored as `running`. */
  constructor(needs: PlanRunNeeds, record: PlanRecord, terms: Terms) {
    this.#needs = needs;
    this.#record = record;
    this.#terms = terms;
  }

  /** Never rejects: a failure is its step's result. */
  async run(steps: CheckedStep[]): Promise<PlanResult> {
    let hasStopped = false;
    for (const [index, step] of steps.entries()) {
      const result: StepResult =
        step.isSkipped || hasStopped
          ? { status: step.isSkipped ? 'skipped' : 'not_run' }
          : await this.#send(step, index).catch((error: unknown) => ({
              status: 'error',
              ...this.#needs.explain(error).toBody(),
            }));
      this.#results.push(result);
      if (result.status !== 'ok' && result.status !== 'error') continue;
      hasStopped = result.status === 'error';
      this.#trySave({
        steps: this.#record.steps.with(index, result.status),
        errorCode: result.error?.code ?? null,
      });
    }
    if (hasStopped) this.#trySave({ status: 'stopped' });
    else this.#finish();
    return { status: hasStopped ? 'stopped' : 'done', steps: this.#results };
  }

  async #send(step: CheckedStep, index: number): Promise<StepResult> {
    const { store, gate, planHistory } = this.#needs;
    const { caller, isPersonActing, hooks, onSending } = this.#terms;
    const { id: name, readOnly } = step.call.operation;
    const args = this.#resolved(step.arguments);
    const earlier = this.#record.sent;
    // Written first, so that after a crash this is the step that the plan stopped at, and it counts as sent.
    const stoppedHere = { steps: this.#record.steps.with(index, 'error'), sent: [...earlier, step.key] };
    if (!readOnly) this.#record = store.plans.put({ ...this.#record, ...stoppedHere });
    const keys = new Set([step.key]);
    const request = {
      // Each step's progress would start again from nothing.
      caller: { ...caller, onProgress: undefined },
      name,
      arguments: args,
      rateCounted: this.handles.length === 0,
      isPersonActing,
      inPlan: { yes: this.#yesTo(index) },
      hook: step.references.size === 0 ? hooks.get(index) : undefined,
    };
    const { done, handle } = gate.run(request, (call) => {
      keys.add(call.key);
      onSending(call);
    });
    this.handles.push(handle);
    try {
      const { result, notes } = await done;
      const status = result.isError ? 'error' : 'ok';
      return (this.#room -= sizeInMemory(result)) < 0
        ? { status, notes: [...notes, TOO_LARGE] }
        : { status, result, notes };
    } finally {
      const wasSent = !readOnly && handle.fate().may_have_run;
      if (!readOnly) this.#trySave({ sent: wasSent ? [...earlier, ...keys] : earlier });
      if (wasSent) for (const key of keys) planHistory.noteSent(key);
    }
  }

  #resolved(args: JsonObject): JsonObject {
    return mapReferences(args, (value, argument) => {
      const reference = asStepReference(value) ?? { $step: 0, pointer: '' };
      return idFrom(this.#results[reference.$step - 1]?.result ?? { content: [] }, reference, argument);
    });
  }

  #yesTo(index: number): PlanYes | undefined {
    const { approved } = this.#terms;
    const shown = approved?.steps?.[index];
    return (
      approved &&
      shown && { approvalId: approved.id, by: approved.decidedBy, binding: shown.binding, why: shown.why }
    );
  }

  /** What an earlier plan left unfinished, and this one has now sent, is a warning no longer. */
  #finish(): void {
    const { plans, approvals, database } = this.#needs.store;
    const { id, workspaceId, sent } = this.#record;
    database.tryWrite(() => {
      for (const other of plans.in(workspaceId).filter(({ status }) => status !== 'running')) {
        const left = other.sent.filter((key) => !sent.includes(key));
        if (left.length < other.sent.length) plans.put({ ...other, sent: left });
      }
      if (approvals.get(id)) this.#trySave({ status: 'done', sent: [] });
      else plans.delete(id);
    });
  }

  /** A plan that a shutdown cuts off stays `running`, and counts as interrupted at the next start. */
  #trySave(change: Partial<PlanRecord>): void {
    const { plans, database } = this.#needs.store;
    this.#record = { ...this.#record, ...change };
    database.tryWrite(() => plans.get(this.#record.id) && plans.put(this.#record));
  }
}
