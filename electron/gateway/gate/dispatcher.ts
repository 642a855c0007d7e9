import type { CallToolResult } from '@modelcontextprotocol/server';
import { NovaError } from '../../../shared/errors.ts';
import type { Caller } from '../../sources/types.ts';
import type { ActivityEntry } from '../activity/activity-log.ts';
import type { Clearance } from '../approvals/desk.ts';
import type { Gateway } from '../gateway.ts';
import type { AdmittedCall } from './call.ts';
import { Flight } from './flight.ts';
import * as refuse from './refusals.ts';
import { presentFailure } from './upstream-failure.ts';

type Needs = Pick<
  Gateway,
  | 'store'
  | 'vault'
  | 'approvals'
  | 'credits'
  | 'activity'
  | 'upstreams'
  | 'results'
  | 'resources'
  | 'webhooks'
  | 'jobs'
>;

export interface SentCall {
  call: AdmittedCall;
  flight: Flight;
  approvedBy: string | null;
  /** Makes a write uncertain. */
  doubt: () => void;
}

/** Sends a call that has passed the gate, at most once, and shapes what comes back. */
export class Dispatcher {
  readonly #gateway: Needs;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  dispatch(call: AdmittedCall, clearance: Clearance, caller: Caller, entry: ActivityEntry): SentCall {
    const refund = this.#commit(call, clearance, entry);
    const flight = new Flight(caller, {
      send: (upstreamCaller) => this.#send(call, upstreamCaller, entry, refund),
      startJob: (result) => this.#gateway.jobs.follow(call, result),
    });
    return { call, flight, approvedBy: clearance.approvedBy, doubt: () => this.#doubt(call, entry) };
  }

  /** The approval, the credit and the log row go in one transaction. If it fails, nothing is sent. */
  #commit(
    call: AdmittedCall,
    { approval, approvedBy }: Clearance,
    entry: ActivityEntry,
  ): (() => void) | undefined {
    const { store, approvals, credits, activity } = this.#gateway;
    const { readOnly, source } = call.operation;
    entry.approvedBy = approvedBy;
    if (readOnly && !approval) return undefined;
    return store.database.write(
      () => {
        if (approval) approvals.spend(approval);
        activity.saveBeforeSending(entry, readOnly ? null : call.key);
        return readOnly ? undefined : credits.take(call.connection, source.writeCost);
      },
      { durable: approval !== undefined },
    );
  }

  async #send(
    call: AdmittedCall,
    caller: Caller,
    entry: ActivityEntry,
    refund?: () => void,
  ): Promise<CallToolResult> {
    const { upstreams, activity, vault } = this.#gateway;
    // Noted at the moment of cancelling, since the same write may be asked for again at once.
    if (!call.operation.readOnly) caller.signal.addEventListener('abort', () => this.#doubt(call, entry));
    try {
      const raw = await upstreams.call(call, caller);
      if (caller.signal.aborted) throw refuse.cancelled(true);
      const shaped = await this.#shape(call, raw);
      activity.finish(entry, raw);
      return shaped;
    } catch (error) {
      if (error instanceof NovaError && error.detail.may_have_run === false) refund?.();
      else if (!wasAnswered(error)) this.#doubt(call, entry);
      activity.fail(entry, error, 'error');
      throw presentFailure(error, call.operation.source, vault);
    }
  }

  /** A yes for an identical write was given without knowing that this one may have run. */
  #doubt(call: AdmittedCall, entry: ActivityEntry): void {
    if (call.operation.readOnly || entry.uncertainUntil !== null) return;
    this.#gateway.activity.markUncertain(entry);
    this.#gateway.approvals.withdraw(({ callKey, status }) => status === 'approved' && callKey === call.key);
  }

  #shape(
    { connection, operation }: AdmittedCall,
    raw: CallToolResult,
  ): CallToolResult | Promise<CallToolResult> {
    const { store, vault, results, resources, webhooks } = this.#gateway;
    const { id: connectionId, workspaceId, resultHandlerId } = connection;
    const { id: operationId, source } = operation;
    return results.shape(source.kind === 'mcp' ? resources.adoptLinks(connectionId, source, raw) : raw, {
      connectionId,
      operationId,
      source,
      storeResults: store.workspaces.get(workspaceId)?.storeResults ?? false,
      mask: (text) => vault.mask(workspaceId, text),
      sendToHandler:
        resultHandlerId === null
          ? undefined
          : async (payload) => {
              await webhooks.deliver(resultHandlerId, 'result.overflowed', {
                connectionId,
                operationId,
                ...payload,
              });
            },
    });
  }
}

/** For a call that may have run: whether the source itself answered, not a proxy or a redirect's target. */
function wasAnswered(error: unknown): boolean {
  if (!(error instanceof NovaError) || error.code !== 'upstream_error') return false;
  const { upstream_code: code, upstream_status: status } = error.detail;
  return typeof status === 'number' ? status === 500 || status === 501 : code !== undefined;
}
