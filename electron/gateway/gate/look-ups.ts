import { OWN_CONNECTIONS } from '../../../shared/contract/activity.ts';
import { NovaError } from '../../../shared/errors.ts';
import { isJsonObject, sizeInMemory } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import { BODY_ARGUMENT } from '../../sources/openapi/plan.ts';
import { splitRoute } from '../../sources/openapi/route.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { AdmittedCall, AssistantCaller } from '../call/call.ts';
import { originOf } from '../call/described-call.ts';
import * as refuse from '../call/refusals.ts';
import { reasonToAsk } from '../catalogue/access.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { CallObserver } from '../previews/call-observer.ts';
import { idNameOf } from '../records/nouns.ts';
import { wordingOf } from '../records/operation-wording.ts';
import type { Attempt, Checker } from './checker.ts';
import type { SourceSender } from './sender.ts';
import { tryTwice } from './try-twice.ts';

const MOST_LOOK_UPS = 3;
const LOOK_UP_MS = 10 * SECOND;

interface Needs {
  clock: Clock;
  catalogue: Catalogue;
  activity: ActivityLog;
  observer: CallObserver;
  checker: Checker;
  sender: SourceSender;
}

type NamingCall = Pick<AdmittedCall, 'operation' | 'arguments'>;

/** Two routes may call the same parameter by different names. */
function shapeOf(route: string): string {
  return splitRoute(route)
    .path.replaceAll(/\{[^{}]+\}/g, '{}')
    .replace(/\/$/, '');
}

function isUnasked({ connection, operation, offHours, restriction }: AdmittedCall): boolean {
  return operation.readOnly && !restriction && reasonToAsk(connection, operation, { offHours }) === null;
}

/** Nova's own reads of the records that a held call to an API names. They pass the checks that the assistant's would. */
export class LookUps {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Resolves, and never rejects, once the answers are remembered. Undefined if there is nothing that it may read. */
  start(call: NamingCall, asking: Omit<AssistantCaller, 'signal'>): Promise<void> | undefined {
    const { clock, observer } = this.#needs;
    const timeout = new AbortController();
    const { connectionId, tokenVersion, clientSession, project = null, trial } = asking;
    const caller = { connectionId, tokenVersion, clientSession, project, trial, signal: timeout.signal };
    const reads = this.#attemptsFor(call, caller).flatMap((attempt) => this.#start(attempt) ?? []);
    if (reads.length === 0) return undefined;
    const cancelTimer = clock.after(LOOK_UP_MS, () => timeout.abort());
    return Promise.allSettled(reads).then(() => {
      cancelTimer();
      return observer.caughtUp(call.operation.source.id);
    });
  }

  /** The GET of the path up to each id in it. */
  #attemptsFor({ operation, arguments: args }: NamingCall, caller: AssistantCaller): Attempt[] {
    const ids = wordingOf(operation).pathIds.filter(
      ({ name }, at, all) => at === all.length - 1 || idNameOf(name),
    );
    if (ids.length === 0) return [];
    const gets = this.#needs.catalogue
      .entry(operation.source)
      .operations.filter(({ method }) => method === 'GET');
    return ids.slice(-MOST_LOOK_UPS).flatMap(({ route }) => {
      const shape = shapeOf(route);
      const read = gets.find(({ path }) => shapeOf(path ?? '') === shape);
      if (!read) return [];
      const given = read.pathParams.map((name, at) => [name, args[operation.pathParams[at] ?? '']] as const);
      // A parameter such as `account` may choose among records with the same id.
      const { properties } = this.#needs.catalogue.definition(read).inputSchema;
      const shared = Object.entries(args).filter(
        ([name]) => name !== BODY_ARGUMENT && isJsonObject(properties) && Object.hasOwn(properties, name),
      );
      return {
        caller,
        name: read.id,
        operation: read,
        arguments: Object.fromEntries([...shared, ...given]),
        rateCounted: true,
      };
    });
  }

  #start(attempt: Attempt): Promise<void> | undefined {
    try {
      const call = this.#needs.checker.admit(attempt);
      return isUnasked(call) ? this.#send(call, attempt) : undefined;
    } catch {
      return undefined;
    }
  }

  async #send(call: AdmittedCall, attempt: Attempt): Promise<void> {
    const { activity, observer, checker, sender } = this.#needs;
    const { operation, arguments: args } = call;
    const { caller } = attempt;
    const nova = { id: OWN_CONNECTIONS.nova, name: 'Nova', workspaceId: call.connection.workspaceId };
    const entry = activity.open(nova, operation.id, args);
    activity.identify(entry, operation);
    entry.project = call.project;
    const origin = originOf(operation.source, caller);
    const observed = { entry, operation, arguments: args, bytes: sizeInMemory(args), origin };
    const checkAgain = (): void => {
      if (!isUnasked(checker.admitAgain(attempt, call))) throw refuse.cancelled(false);
    };
    try {
      const result = await tryTwice((isLastTry) =>
        sender.sendCall(call, { approvedBy: null }, { caller, isLastTry, entry, checkAgain }),
      );
      activity.finish(entry, result);
      observer.learn(observed, result);
    } catch (error) {
      activity.fail(entry, error);
      const status = error instanceof NovaError && error.detail.upstream_status;
      if (status === 404 || status === 410) observer.learnOfAbsence(observed);
      else observer.describe(observed);
    }
    activity.moveTo(entry, 'delivered');
  }
}
