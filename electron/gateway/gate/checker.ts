import type { JsonObject } from '../../../shared/json.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { CheckedArguments, ArgumentChecker } from '../arguments/argument-checker.ts';
import { AdmittedCall, type AssistantCaller, type CallRequest } from '../call/call.ts';
import type { Need } from '../call/projects.ts';
import * as refuse from '../call/refusals.ts';
import { isBlocked, reasonToAsk } from '../catalogue/access.ts';
import type { Names } from '../catalogue/names.ts';
import type { Operation } from '../catalogue/operation.ts';
import { hoursSay } from '../connections/hours.ts';
import type { Session, Sessions } from '../connections/sessions.ts';
import {
  argumentsFit,
  firstRefusal,
  type CheckNeeds,
  type Occasion,
  type Occasions,
  type OperationRequest,
} from './checks.ts';

interface Needs extends CheckNeeds {
  names: Names;
  sessions: Sessions;
  argumentChecker: ArgumentChecker;
}

/** The state of one call that is kept between its passes through the checks. */
export interface Attempt extends CallRequest {
  /** Set by the first pass, so that a rename during a wait cannot redirect the call to another operation. */
  operation?: Operation;
  rateCounted?: boolean;
}

type Credential = Pick<AssistantCaller, 'connectionId' | 'tokenVersion' | 'trial'>;

function checkedAgainst(
  operation: Operation,
  args: JsonObject,
  { argumentChecker, catalogue }: Needs,
): CheckedArguments {
  return argumentChecker.check(operation.pinnedHash, () => catalogue.definition(operation).inputSchema, args);
}

/** One pass of a call through the checks. Each field is computed when a check first reads it. */
class Pass implements OperationRequest {
  readonly connection: ConnectionRecord;
  readonly attempt: Attempt;
  readonly #needs: Needs;
  #operation: Operation | undefined;
  #session: Session | undefined;
  #checked: CheckedArguments | undefined;

  constructor(connection: ConnectionRecord, attempt: Attempt, needs: Needs) {
    this.connection = connection;
    this.attempt = attempt;
    this.#needs = needs;
  }

  /** Throws `operation_not_found` if the operation is unknown or blocked. */
  get operation(): Operation {
    return (this.#operation ??= this.#findOperation());
  }

  get source(): SourceRecord {
    return this.operation.source;
  }

  get session(): Session {
    return (this.#session ??= this.#needs.sessions.of(this.attempt.caller));
  }

  get checked(): CheckedArguments {
    return (this.#checked ??= checkedAgainst(this.operation, this.attempt.arguments, this.#needs));
  }

  #findOperation(): Operation {
    const { catalogue, names } = this.#needs;
    const { connection, attempt } = this;
    const operation = attempt.operation
      ? catalogue.resolve({ sourceId: attempt.operation.source.id, name: attempt.operation.name })
      : names.resolve(connection, attempt.name);
    if (!operation || isBlocked(connection, operation))
      throw refuse.notFound(attempt.name, names.suggest(connection, attempt.name));
    return (attempt.operation = operation);
  }
}

/** Runs the table of checks, and throws the first refusal. */
export class Checker {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Runs before all other checks. Throws if the connection was deleted or its token replaced. */
  connectionOf({ connectionId, tokenVersion, trial }: Credential): ConnectionRecord {
    const connection = trial ? trial.connection() : this.#needs.store.connections.get(connectionId);
    if (connection?.tokenVersion !== tokenVersion) throw refuse.revoked();
    return connection;
  }

  check<On extends Occasion>(occasion: On, request: Occasions[On]): void {
    const refusal = firstRefusal(occasion, request, this.#needs);
    if (refusal) throw refusal;
  }

  mayHearUpdate(connectionId: string, source: SourceRecord): boolean {
    const connection = this.#needs.store.connections.get(connectionId);
    return (
      connection !== undefined && !firstRefusal('update', { connection, source, attempt: {} }, this.#needs)
    );
  }

  /** What a call has to know of where its client works. Nothing about the call has been checked yet. */
  needOf({ caller, name }: CallRequest): Need {
    const connection = this.connectionOf(caller);
    const operation = this.#needs.names.resolve(connection, name);
    if (operation && this.#needs.upstreams.needsRoots(operation.source)) return 'roots';
    return operation && reasonToAsk(connection, operation) ? 'project' : 'nothing';
  }

  admit(attempt: Attempt): AdmittedCall {
    const pass = this.#pass('call', attempt);
    return this.#admitted(pass, pass.session, pass.checked);
  }

  /** Checks the arguments that the person approved in place of an admitted call's. */
  admitChanged(attempt: Attempt, original: AdmittedCall, args: JsonObject): AdmittedCall {
    const pass = this.#pass('call', { ...attempt, arguments: args, rateCounted: true });
    return this.#admitted(pass, pass.session, pass.checked, original);
  }

  /** The check of the arguments alone. */
  checkArguments(operation: Operation, args: JsonObject): CheckedArguments {
    const checked = checkedAgainst(operation, args, this.#needs);
    const refusal = argumentsFit({ operation, checked }, this.#needs);
    if (refusal) throw refusal;
    return checked;
  }

  /** Checks an admitted call again, and returns it with the current connection and operation. */
  admitAgain(attempt: Attempt, earlier: AdmittedCall): AdmittedCall {
    const checked = { arguments: earlier.arguments, unchecked: earlier.argumentsUnchecked };
    return this.#admitted(this.#pass('continuing', attempt), earlier.session, checked, earlier.original);
  }

  checkContinuing(attempt: Attempt): void {
    this.#pass('continuing', attempt);
  }

  #pass(occasion: 'call' | 'continuing', attempt: Attempt): Pass {
    const pass = new Pass(this.connectionOf(attempt.caller), attempt, this.#needs);
    this.check(occasion, pass);
    return pass;
  }

  #admitted(
    { connection, operation, attempt }: Pass,
    session: Session,
    checked: Omit<CheckedArguments, 'problems'>,
    original?: AdmittedCall,
  ): AdmittedCall {
    return new AdmittedCall({
      connection,
      operation,
      session,
      project: attempt.caller.project ?? null,
      arguments: checked.arguments,
      argumentsUnchecked: checked.unchecked,
      offHours: hoursSay(connection, operation.readOnly, this.#needs.clock.now()) === 'ask',
      isTrial: attempt.caller.trial !== undefined,
      original,
    });
  }
}
