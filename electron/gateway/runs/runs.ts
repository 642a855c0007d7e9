// Approve and run: the person has Nova send a call or a plan whose assistant is no longer waiting.
import { pathToFileURL } from 'node:url';
import { NovaError, type Explain } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Approvals, Decision } from '../approvals/approvals.ts';
import type { Holds } from '../approvals/hold.ts';
import type { KeptResults, RunResult } from '../approvals/kept-results.ts';
import { callsOf, wasCancelled } from '../approvals/life-cycle.ts';
import type { RequestArguments } from '../approvals/request-arguments.ts';
import type { RequestPreviews } from '../approvals/request-previews.ts';
import type { AssistantCaller, CallHandle, CallRequest } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Checker } from '../gate/checker.ts';
import type { Gate, KeptCall } from '../gate/gate.ts';
import type { LookUps } from '../gate/look-ups.ts';
import type { PlanChecker } from '../plans/plan-checker.ts';
import type { PlanResult } from '../plans/plan-run.ts';
import type { PlanRequest, Plans } from '../plans/plans.ts';
import { storedRequest } from '../plans/stored-request.ts';

const LOOK_UP_MS = 5 * SECOND;

interface Needs {
  store: Store;
  catalogue: Catalogue;
  approvals: Approvals;
  holds: Holds;
  keptResults: KeptResults;
  requestArguments: RequestArguments;
  requestPreviews: RequestPreviews;
  checker: Checker;
  planChecker: PlanChecker;
  lookUps: LookUps;
  gate: Gate;
  plans: Plans;
  explain: Explain;
}

function ignore(): void {}

export class Runs {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /**
   * Call before a yes that is to run at once. Throws if the gate would refuse it, or if what the person was shown is out
   * of date. The request then goes on waiting.
   */
  async check(
    approval: ApprovalRecord,
    { correction, skip = approval.skip }: Pick<Decision, 'correction' | 'skip'> = {},
  ): Promise<void> {
    const { approvals, holds, requestPreviews, checker, planChecker, lookUps } = this.#needs;
    if ((approval.isTrial && holds.hasWaiters(approval.id)) || wasCancelled(approval)) return;
    const request = this.#requestOf(approval);
    if ('steps' in request)
      planChecker.check(
        planChecker.identify(request.steps, request.caller),
        { ...request, hooks: new Map() },
        skip,
      );
    else checker.admit({ ...request, arguments: correction?.arguments ?? request.arguments });

    await requestPreviews.renew(approval, (call) =>
      waitAtMost(LOOK_UP_MS, lookUps.start(call, request.caller)),
    );
    if (!approvals.get(approval.id)?.isOutdated) return;
    approvals.note(approval.id, { isOutdated: undefined });
    throw new NovaError(
      'changed_since',
      'What this would change is no longer as it was when the request was made, so nothing was run. Look at it again, and approve if it is still right.',
    );
  }

  /** Runs these approved requests one after another, oldest first. Resolves when the last has ended, and never rejects. */
  async start(approved: ApprovalRecord[]): Promise<void> {
    const { approvals, holds, explain } = this.#needs;
    // A call that was still held is sent by its own caller, who can then answer the server's questions.
    const unattended = approved.filter(
      ({ id, notSentBecause }) => notSentBecause || !holds.find(id)?.isPersonActing,
    );
    for (const { id } of unattended.toSorted((a, b) => a.createdAt - b.createdAt)) {
      const approval = approvals.get(id);
      if (approval?.status === 'approved' && !approval.run && !wasCancelled(approval))
        await this.#run(approval).catch(explain);
    }
  }

  async #run(approval: ApprovalRecord): Promise<void> {
    const { keptResults, gate, plans } = this.#needs;
    let handle: CallHandle | undefined;
    const runCall = async (request: CallRequest): Promise<RunResult<KeptCall>> => {
      const running = gate.run(request, ignore);
      handle = running.handle;
      const { result, notes } = await running.done;
      return { value: { result, notes }, isError: result.isError === true };
    };
    const runPlan = async (request: PlanRequest): Promise<RunResult<PlanResult>> => {
      const running = plans.run(request, ignore);
      handle = running.handle;
      const { status, steps } = await running.done;
      const errorCode = steps.find(({ error }) => error)?.error?.code ?? null;
      return { value: { status, steps }, isError: status !== 'done', errorCode };
    };
    await keptResults.keep<unknown>(approval, () => {
      const request = this.#requestOf(approval);
      return 'steps' in request ? runPlan(request) : runCall(request);
    });
    // Kept is as good as delivered: an identical call now gets this result.
    handle?.reportDelivery(true);
  }

  #requestOf(approval: ApprovalRecord): CallRequest | PlanRequest {
    const request = storedRequest(this.#needs, approval, this.#callerFor(approval));
    return { ...request, isPersonActing: true, rateCounted: true };
  }

  /** Without its session, a server that runs for each session starts afresh in the same project, with the same roots. */
  #callerFor(approval: ApprovalRecord): AssistantCaller {
    const { store, holds } = this.#needs;
    const { id, connectionId, project = null } = approval;
    const clientSession = holds.sessionOf(id);
    const folders = new Set(callsOf(approval).flatMap(({ origin }) => origin?.folders ?? []));
    const roots = Array.from(folders, (folder) => ({ uri: pathToFileURL(folder).href }));
    return {
      connectionId,
      tokenVersion: store.connections.get(connectionId)?.tokenVersion ?? -1,
      signal: new AbortController().signal,
      project,
      clientSession,
      ...(!clientSession?.workplace.roots &&
        roots.some((_root, at) => at > 0 || project === null) && { roots }),
    };
  }
}
