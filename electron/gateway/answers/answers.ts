import type { CallToolResult } from '@modelcontextprotocol/server';
import { PLAN_OPERATION } from '../../../shared/contract/approvals.ts';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { firstOf } from '../../platform/first-of.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import type { Store } from '../../store/store.ts';
import type { Webhooks } from '../../webhooks/webhooks.ts';
import {
  AdmittedCall,
  isJobStarted,
  type Answer,
  type AssistantCaller,
  type CallRequest,
} from '../call/call.ts';
import * as refuse from '../call/refusals.ts';
import { WaitingCallers } from '../call/waiting-callers.ts';
import type { CallResult, Gate, Running } from '../gate/gate.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Resources } from '../passthrough/resources.ts';
import type { PlanAnswer, PlanRequest, Plans } from '../plans/plans.ts';
import { allBlocks, textBlock, withContent } from '../results/content.ts';
import type { Results } from '../results/results.ts';
import { isCallOfApp, partForModel, withDataForApp } from './app-answer.ts';
import { planAnswer, sharedCap } from './plan-answer.ts';

interface Needs {
  store: Store;
  clock: Clock;
  gate: Gate;
  plans: Plans;
  jobs: Jobs;
  results: Results;
  resources: Resources;
  webhooks: Webhooks;
}

/** How to run one kind of request, and how to put its result for a model. */
interface Work<Result> {
  start: (caller: AssistantCaller, onSending: (call: AdmittedCall) => void) => Running<Result>;
  shape: (result: Result) => CallToolResult | Promise<CallToolResult>;
  /** What its job is called, if not after the operation. */
  jobName?: string;
  /** False for a call whose caller could not fetch a job's result. */
  mayBecomeJob?: (call: AdmittedCall) => boolean;
}

function ignore(): void {}

/** Runs an assistant's call, and returns the capped and enveloped result, or a job if the call takes too long. */
export class Answers {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  answer(request: CallRequest | PlanRequest): Promise<Answer> {
    const { gate, plans } = this.#needs;
    const { caller } = request;
    if ('steps' in request) {
      return this.#answer(caller, {
        start: (asOne, onSending) => plans.run({ ...request, caller: asOne }, onSending),
        shape: (result) => this.#shapePlan(result, caller),
        jobName: PLAN_OPERATION,
      });
    }
    return this.#answer(caller, {
      start: (asOne, onSending) => gate.run({ ...request, caller: asOne }, onSending),
      shape: (result) => this.#shapeCall(result, caller),
    });
  }

  /** A direct call by a client that hosts MCP Apps, which may be its model's or an app's. */
  async answerAppsHost(request: CallRequest): Promise<Answer> {
    const { gate, resources } = this.#needs;
    const { caller, name } = request;
    const shownApps = resources.appsShownTo(caller);
    let forApp: CallResult | undefined;
    const answer = await this.#answer(caller, {
      start: (asOne, onSending) =>
        gate.run({ ...request, caller: asOne, shownApps }, (call) => {
          if (call.operation.app?.hasView) shownApps.add(call.operation.source.id);
          onSending(call);
        }),
      shape: (whole) => {
        const { call, result, notes } = whole;
        const isOfApp = isCallOfApp(name, call.operation);
        if (!isOfApp && !call.operation.app?.hasView) return this.#shapeCall(whole, caller);
        forApp = whole;
        if (!isOfApp) return this.#shapeCall({ ...whole, result: partForModel(result) }, caller);
        const linked = resources.adoptLinks(caller, call.operation.source, result);
        return { ...linked, content: [...linked.content, ...notes.map(textBlock)] };
      },
      mayBecomeJob: ({ operation }) => !isCallOfApp(name, operation),
    });
    // A job keeps only the model's part, since any client of the connection can fetch it.
    return forApp && !isJobStarted(answer)
      ? withDataForApp(answer, forApp.result, forApp.call.operation)
      : answer;
  }

  async #answer<Result>(
    caller: AssistantCaller,
    { start, shape, jobName, mayBecomeJob }: Work<Result>,
  ): Promise<Answer> {
    const { clock, jobs } = this.#needs;
    const startedAt = clock.now();
    const waiting = new WaitingCallers(caller);
    const overdue = Promise.withResolvers<AdmittedCall>();
    let cancelTimer: CancelTimer | undefined;

    const { done, handle } = start(waiting.asOne, (call) => {
      if (mayBecomeJob?.(call) === false) return;
      const { connection, operation } = call;
      const leftMs = connection.jobAfterMs - Math.max(clock.now() - startedAt, 0);
      if (operation.source.asyncTools?.includes(operation.name)) overdue.resolve(call);
      else cancelTimer ??= clock.after(leftMs, () => overdue.resolve(call));
    });
    const shaped = done.then(shape);
    // An endpoint keeps `reportDelivery` until its client has read the answer, so that must not hold the result.
    const ended = shaped.then(ignore, ignore);
    const reportDelivery = (delivered: boolean): void => {
      if (!delivered) handle.reportDelivery(false);
      // A job's id is delivered before the source answers, so delivery is reported again when the call ends.
      void ended.finally(() => {
        handle.reportDelivery(delivered);
        waiting.release(caller);
      });
    };
    caller.follow?.({ ...handle, reportDelivery });

    try {
      const first = await firstOf(shaped, overdue);
      if (caller.signal.aborted) throw refuse.cancelled(handle.fate().may_have_run);
      if (!(first instanceof AdmittedCall)) return first;
      waiting.release(caller);
      return jobs.follow(first, jobName ?? first.operation.id, shaped);
    } finally {
      cancelTimer?.();
      if (!caller.follow && !caller.signal.aborted) reportDelivery(true);
    }
  }

  #shapeCall(result: CallResult, caller: AssistantCaller): CallToolResult | Promise<CallToolResult> {
    return result.notes.length > 0 ? this.#shapeWithNotes(result, caller) : this.#shape(result, caller);
  }

  /** Structured content becomes text, because some clients show the model nothing else when it is there. */
  async #shapeWithNotes(result: CallResult, caller: AssistantCaller): Promise<CallToolResult> {
    const shaped = await this.#shape(result, caller);
    return withContent(shaped, [...allBlocks(shaped), ...result.notes.map(textBlock)]);
  }

  async #shapePlan(plan: PlanAnswer, caller: AssistantCaller): Promise<CallToolResult> {
    const shaped: (CallToolResult | undefined)[] = [];
    for (const [index, { result }] of plan.steps.entries()) {
      const call = plan.calls[index];
      shaped.push(result && call && (await this.#shape({ call, result }, caller, sharedCap(call, plan))));
    }
    return planAnswer(plan, shaped);
  }

  #shape(
    { call, result }: Omit<CallResult, 'notes'>,
    caller: AssistantCaller,
    resultCapBytes?: number,
  ): CallToolResult | Promise<CallToolResult> {
    const { store, results, resources, webhooks } = this.#needs;
    const { id: connectionId, workspaceId, resultHandlerId } = call.connection;
    const { id: operationId, source } = call.operation;
    const linked = kindOf(source).isLiveServer ? resources.adoptLinks(caller, source, result) : result;
    return results.shape(linked, {
      connectionId,
      project: call.project,
      source: resultCapBytes === undefined ? source : { ...source, resultCapBytes },
      storeResults: store.workspaces.get(workspaceId)?.storeResults ?? false,
      sendToHandler:
        resultHandlerId === null
          ? undefined
          : (payload) =>
              webhooks.deliver(resultHandlerId, 'result.overflowed', {
                connectionId,
                operationId,
                ...payload,
              }),
    });
  }
}
