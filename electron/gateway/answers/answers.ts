import type { CallToolResult } from '@modelcontextprotocol/server';
import type { CancelTimer, Clock } from '../../platform/clock.ts';
import { firstOf } from '../../platform/first-of.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import type { Store } from '../../store/store.ts';
import type { Webhooks } from '../../webhooks/webhooks.ts';
import { AdmittedCall, type Answer, type AssistantCaller, type CallRequest } from '../call/call.ts';
import * as refuse from '../call/refusals.ts';
import { WaitingCallers } from '../call/waiting-callers.ts';
import type { CallResult, Gate } from '../gate/gate.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Resources } from '../passthrough/resources.ts';
import { allBlocks, withContent } from '../results/content.ts';
import type { Results } from '../results/results.ts';

interface Needs {
  store: Store;
  clock: Clock;
  gate: Gate;
  jobs: Jobs;
  results: Results;
  resources: Resources;
  webhooks: Webhooks;
}

function ignore(): void {}

/** Runs an assistant's call, and returns the capped and enveloped result, or a job if the call takes too long. */
export class Answers {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async answer(request: CallRequest): Promise<Answer> {
    const { clock, gate, jobs } = this.#needs;
    const { caller } = request;
    const startedAt = clock.now();
    const waiting = new WaitingCallers(caller);
    const overdue = Promise.withResolvers<AdmittedCall>();
    let cancelTimer: CancelTimer | undefined;

    const { done, handle } = gate.run({ ...request, caller: waiting.asOne }, (call) => {
      const { connection, operation } = call;
      const leftMs = connection.jobAfterMs - Math.max(clock.now() - startedAt, 0);
      if (operation.source.asyncTools?.includes(operation.name)) overdue.resolve(call);
      else cancelTimer ??= clock.after(leftMs, () => overdue.resolve(call));
    });
    const shaped = done.then((result) =>
      result.notes.length > 0 ? this.#shapeWithNotes(result, caller) : this.#shape(result, caller),
    );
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
      return jobs.follow(first, shaped);
    } finally {
      cancelTimer?.();
      if (!caller.follow && !caller.signal.aborted) reportDelivery(true);
    }
  }

  /** Structured content becomes text, because some clients show the model nothing else when it is there. */
  async #shapeWithNotes(result: CallResult, caller: AssistantCaller): Promise<CallToolResult> {
    const shaped = await this.#shape(result, caller);
    const notes = result.notes.map((text) => ({ type: 'text' as const, text }));
    return withContent(shaped, [...allBlocks(shaped), ...notes]);
  }

  #shape({ call, result }: CallResult, caller: AssistantCaller): CallToolResult | Promise<CallToolResult> {
    const { store, results, resources, webhooks } = this.#needs;
    const { id: connectionId, workspaceId, resultHandlerId } = call.connection;
    const { id: operationId, source } = call.operation;
    const linked = kindOf(source).isLiveServer ? resources.adoptLinks(caller, source, result) : result;
    return results.shape(linked, {
      connectionId,
      project: call.project,
      source,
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
