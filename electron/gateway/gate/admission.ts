import type { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { ArgumentChecker } from '../arguments/argument-checker.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { Gateway } from '../gateway.ts';
import { holdsSource, missingPermissions } from '../grants.ts';
import { AdmittedCall, type AssistantCaller } from './call.ts';
import { isAtWork, nextAllowedAt } from './hours.ts';
import { RateLimiter } from './rate-limiter.ts';
import * as refuse from './refusals.ts';
import type { Session } from './sessions.ts';

export interface CallRequest {
  caller: AssistantCaller;
  /** An operation's id, or the name under which this connection sees it. */
  name: string;
  arguments: JsonObject;
  /** Set where the call is a stored one that may run only under this approval. */
  approvalId?: string;
}

/** What one call carries from each pass through the checks to the next. */
export interface Attempt extends CallRequest {
  /** Set by the first pass, so that a rename during a wait cannot turn it into another operation. */
  operation?: Operation;
  rateCounted?: boolean;
}

type Needs = Pick<
  Gateway,
  'store' | 'clock' | 'connections' | 'catalogue' | 'names' | 'sessions' | 'credits' | 'upstreams'
>;

/** The checks that come before approval. They never wait, so all of them see one state. */
export class Admission {
  readonly rates = new RateLimiter();
  readonly #gateway: Needs;
  #arguments: ArgumentChecker | undefined;

  constructor(gateway: Needs) {
    this.#gateway = gateway;
  }

  /** The schema validator is large, so it is loaded for the first call rather than at the start. */
  async prepare(): Promise<void> {
    if (this.#arguments) return;
    const { ArgumentChecker } = await import('../arguments/argument-checker.ts');
    this.#arguments ??= new ArgumentChecker();
  }

  /** The order of the gate. It refuses at the first check that fails. */
  admit(attempt: Attempt): AdmittedCall {
    const connection = this.connectionOf(attempt.caller);
    this.checkNotPaused(connection);
    const operation = this.#findOperation(connection, attempt);
    checkPermitted(missingPermissions(connection, operation));
    checkEnabled(operation.source);
    const offHours = this.checkHours(connection, operation.readOnly);
    if (!attempt.rateCounted) this.countCall(connection);
    attempt.rateCounted = true;
    const session = this.#gateway.sessions.of(attempt.caller);
    this.#checkSkills(operation.source, session);
    const checkedArguments = this.#checkArguments(operation, attempt.arguments);
    this.#checkCredit(connection, operation);
    return new AdmittedCall({ connection, operation, session, arguments: checkedArguments, offHours });
  }

  /** For a call that is already under way: what the person may have withdrawn since. */
  admitAgain(attempt: Attempt): void {
    const connection = this.connectionOf(attempt.caller);
    this.checkNotPaused(connection);
    const operation = this.#findOperation(connection, attempt);
    checkPermitted(missingPermissions(connection, operation));
    checkEnabled(operation.source);
    this.checkHours(connection, operation.readOnly);
  }

  /** For resources and prompts, which are reads. A null source is Nova itself. */
  admitRead(caller: AssistantCaller, source: SourceRecord | null, anyHour: boolean): ConnectionRecord {
    const connection = this.connectionOf(caller);
    this.checkNotPaused(connection);
    if (source) {
      checkPermitted(holdsSource(connection, source, 'read') ? [] : [`${source.name}:read`]);
      checkEnabled(this.#gateway.store.sources.get(source.id) ?? source);
    }
    // These cannot be held for a yes, so where the hours say to ask, a source's are refused.
    if (!anyHour && this.checkHours(connection, true) && source) throw this.#offHours(connection);
    return connection;
  }

  connectionOf({ connectionId, tokenVersion }: AssistantCaller): ConnectionRecord {
    const connection = this.#gateway.store.connections.get(connectionId);
    if (connection?.tokenVersion !== tokenVersion) throw refuse.revoked();
    return connection;
  }

  checkNotPaused(connection: ConnectionRecord): void {
    if (this.#gateway.connections.isPaused(connection)) throw refuse.paused();
  }

  /** True when the hours let the call go on only with the person's yes. */
  checkHours(connection: ConnectionRecord, readOnly: boolean): boolean {
    if (isAtWork(connection, this.#gateway.clock.now())) return false;
    const outside = connection.workingHours?.outside;
    if (outside === 'ask') return true;
    if (outside === 'reads-only' && readOnly) return false;
    throw this.#offHours(connection);
  }

  #offHours(connection: ConnectionRecord): NovaError {
    return refuse.offHours(connection, nextAllowedAt(connection, this.#gateway.clock.now()));
  }

  #findOperation(connection: ConnectionRecord, attempt: Attempt): Operation {
    const { catalogue, names } = this.#gateway;
    const known = attempt.operation;
    const operation = known
      ? catalogue.resolve({ sourceId: known.source.id, name: known.name })
      : names.resolve(connection, attempt.name);
    if (!operation || operation.blocked)
      throw refuse.notFound(attempt.name, names.suggest(connection, attempt.name));
    return (attempt.operation = operation);
  }

  countCall(connection: ConnectionRecord): void {
    if (connection.callsPerMinute === null) return;
    const waitMs = this.rates.take(connection.id, connection.callsPerMinute, this.#gateway.clock.now());
    if (waitMs > 0) throw refuse.tooFast(connection, waitMs);
  }

  #checkSkills(source: SourceRecord, session: Session): void {
    const required = requiredSkillsOf(source);
    if (required.length === 0) return;
    const skills = this.#gateway.store.skills
      .in(source.workspaceId)
      .filter(({ name }) => required.includes(name));
    if (!skills.some(({ id }) => session.skills.has(id)))
      throw refuse.skillNeeded(source, required, skills.length > 0);
  }

  #checkArguments(operation: Operation, given: JsonObject): JsonObject {
    const { catalogue, upstreams } = this.#gateway;
    const schema = (): JsonObject => catalogue.definition(operation).inputSchema;
    if (!this.#arguments) throw new Error('A call was admitted before prepare() had finished.');
    const checked = this.#arguments.check(operation.pinnedHash, schema, given);
    const problems =
      checked.problems.length > 0 ? checked.problems : upstreams.problemsWith(operation, checked.arguments);
    if (problems.length > 0) throw refuse.badArguments(problems, schema());
    return checked.arguments;
  }

  #checkCredit(connection: ConnectionRecord, { readOnly, source }: Operation): void {
    const balance = readOnly ? undefined : this.#gateway.credits.balance(connection);
    if (balance && balance.left < source.writeCost) throw refuse.outOfCredit(source.writeCost, balance);
  }
}

export function requiredSkillsOf({ requiredSkills }: SourceRecord): string[] {
  return [requiredSkills ?? []].flat();
}

function checkPermitted(missing: string[]): void {
  if (missing.length > 0) throw refuse.notPermitted(missing);
}

function checkEnabled(source: SourceRecord): void {
  if (!source.enabled) throw refuse.disabled(source);
}
