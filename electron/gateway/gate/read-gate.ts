import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import type { Caller, SourceRecord } from '../../sources/types.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { AssistantCaller } from '../call/call.ts';
import type { Projects } from '../call/projects.ts';
import { relayed } from '../call/relay.ts';
import { presentFailure } from '../call/upstream-failure.ts';
import type { Rules } from '../rules/rules.ts';
import type { Upstreams } from '../upstreams/upstreams.ts';
import type { CallsInFlight } from './calls-in-flight.ts';
import type { Checker } from './checker.ts';
import { checkMidway, fateOf } from './in-progress.ts';
import type { SourceSender } from './sender.ts';
import { tryTwice } from './try-twice.ts';

interface Needs {
  vault: Vault;
  activity: ActivityLog;
  projects: Projects;
  upstreams: Upstreams;
  checker: Checker;
  rules: Rules;
  sender: SourceSender;
  inFlight: CallsInFlight;
}

interface ReadRequest {
  caller: AssistantCaller;
  /** The request's name in the activity log. */
  label: string;
  params?: JsonObject;
}

/** The gate for requests other than operations. It uses the same checks and sender, but never asks for approval. */
export class ReadGate {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Sends a server a request for a resource, a prompt or a completion. */
  async fromSource<Result>(
    source: SourceRecord,
    request: ReadRequest,
    send: (caller: Caller) => Promise<Result>,
  ): Promise<Result> {
    const { vault, projects, upstreams, checker, rules, sender } = this.#needs;
    const asking = relayed(request.caller, (text) => vault.mask(source.workspaceId, text));
    const attempt = {};
    const uri = request.params?.uri;
    const check = (): void => {
      const restriction =
        typeof uri === 'string' ? rules.restrictionOnResource(asking, source, uri) : undefined;
      checker.check('read', { connection: checker.connectionOf(asking), source, attempt, restriction });
    };
    const read = async (entry: ActivityRecord): Promise<Result> => {
      const caller = await projects.locate(asking, upstreams.needsRoots(source) ? 'roots' : 'nothing');
      entry.project = caller.project;
      return tryTwice(async (isLastTry) => {
        check();
        await upstreams.ready(source, caller)?.finally(check);
        const checkAgain = (): void => checkMidway(entry, check);
        return sender.send({ caller, isLastTry, entry, checkAgain }, send);
      });
    };
    return this.#logged(request, source.id, check, read).catch((error: unknown) => {
      throw presentFailure(error, source, vault);
    });
  }

  /** Checks and logs a request that Nova answers itself, such as one for a workspace's prompt or a manual page. */
  fromNova<Result>(
    occasion: 'ownPrompt' | 'manual',
    request: ReadRequest,
    answer: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { activity, checker } = this.#needs;
    const attempt = {};
    const check = (): void =>
      checker.check(occasion, { connection: checker.connectionOf(request.caller), attempt });
    return this.#logged(request, null, check, async (entry) => {
      check();
      activity.moveTo(entry, 'answered');
      return answer();
    });
  }

  /** Checks a call to a built-in tool. Only a refused call is logged. */
  admitBuiltIn(
    occasion: 'discovery' | 'lookUp' | 'orientation',
    { caller, label, params = {} }: ReadRequest,
  ): ConnectionRecord {
    const { activity, checker } = this.#needs;
    const connection = checker.connectionOf(caller);
    try {
      checker.check(occasion, { connection, attempt: {} });
      return connection;
    } catch (error) {
      activity.fail(activity.open(connection, label, params, caller.clientSession), error);
      throw error;
    }
  }

  async #logged<Result>(
    { caller, label, params = {} }: ReadRequest,
    sourceId: string | null,
    check: () => void,
    read: (entry: ActivityRecord) => Promise<Result>,
  ): Promise<Result> {
    const { activity, checker, inFlight } = this.#needs;
    const entry = activity.open(checker.connectionOf(caller), label, params, caller.clientSession);
    entry.sourceId = sourceId;
    // The label is a method and what it asks for.
    entry.subject = entry.operationId.replace(/^\S+ /, '');
    const reportDelivery = (delivered: boolean): boolean =>
      activity.moveTo(entry, delivered ? 'delivered' : 'uncertain');
    caller.follow?.({
      fate: () => fateOf(entry),
      checkAgain: () => checkMidway(entry, check),
      reportDelivery,
    });
    try {
      const bytes = sizeInMemory([params, caller.meta]);
      const result = await inFlight.during(caller.connectionId, bytes, () => read(entry));
      activity.finish(entry);
      return result;
    } catch (error) {
      activity.fail(entry, error);
      throw error;
    } finally {
      if (!caller.follow) reportDelivery(true);
    }
  }
}
