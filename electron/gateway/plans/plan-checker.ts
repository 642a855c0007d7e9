import {
  mapReferences,
  withoutReferences,
  type StepReference,
} from '../../../shared/calls/step-references.ts';
import type { AskReason } from '../../../shared/contract/approvals.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { pointerKeys, withValueAt } from '../../../shared/json-pointer.ts';
import { MINUTE } from '../../../shared/limits.ts';
import { fingerprint } from '../../platform/ids.ts';
import type { Asking } from '../approvals/asking.ts';
import type { PlanHistory } from '../approvals/plan-history.ts';
import {
  keyOf,
  type AdmittedCall,
  type Asked,
  type AssistantCaller,
  type CallRequest,
} from '../call/call.ts';
import * as refuse from '../call/refusals.ts';
import type { Credits } from '../connections/credits.ts';
import type { ApprovalStep } from '../gate/approval-step.ts';
import type { Attempt, Checker } from '../gate/checker.ts';
import { checkReferences, withReferencesParsed } from './references.ts';

/** Takes the place of an id that is not known yet. It passes as text and as a number. */
const STAND_IN = '1000000007';

interface Needs {
  planHistory: PlanHistory;
  credits: Credits;
  checker: Checker;
  asking: Asking;
  approvalStep: ApprovalStep;
}

export type ProposedStep = Pick<CallRequest, 'name' | 'arguments'>;

/** A step whose operation has been found. */
export interface Step {
  /** With a stand-in for each reference. */
  call: AdmittedCall;
  attempt: Attempt;
  /** As the person sees them, with the references in place. */
  arguments: JsonObject;
  references: Map<string, StepReference>;
  /** The same for this step in any plan. A reference counts by what its step does, and not by its number. */
  key: string;
}

export interface Plan extends Asked {
  steps: Step[];
}

export interface CheckedStep extends Step {
  why: AskReason | null;
  /** Another plan has sent it. */
  wasSentBefore: boolean;
  isSkipped: boolean;
}

/** What is kept between a plan's passes through the checks. */
export interface PlanProgress {
  caller: AssistantCaller;
  isPersonActing?: boolean | undefined;
  rateCounted?: boolean | undefined;
  /** By the step's index. */
  hooks: Map<number, CallRequest['hook']>;
}

/** The error with the number of its step, counted from 1. */
export function atStep(error: unknown, index: number): unknown {
  if (!(error instanceof NovaError)) return error;
  const message = `Step ${index + 1} was refused, so no step of the plan was run. ${error.message}`;
  return new NovaError(error.code, message, { ...error.detail, step: index + 1 });
}

function eachStep<From, To>(steps: From[], check: (step: From, done: To[]) => To): To[] {
  const done: To[] = [];
  for (const step of steps) {
    try {
      done.push(check(step, done));
    } catch (error) {
      throw atStep(error, done.length);
    }
  }
  return done;
}

/** Puts every step of a plan through the gate's checks, before any is sent. */
export class PlanChecker {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Finds out what the plan is, with no more checks than it takes to collect its result. */
  identify(proposed: ProposedStep[], caller: AssistantCaller): Plan {
    const connection = this.#needs.checker.connectionOf(caller);
    const steps = eachStep(proposed, (step, earlier: Step[]) => this.#identify(step, caller, earlier));
    return {
      steps,
      connection,
      project: caller.project ?? null,
      key: fingerprint(
        steps.map(({ key, references }) => [
          key,
          [...references.values()].map(({ $step }) => $step).toSorted((a, b) => a - b),
        ]),
      ),
      binding: fingerprint(steps.map(({ call }) => call.binding)),
      isTrial: false,
      original: undefined,
    };
  }

  /** Throws the first refusal. Proposing a plan counts once against the rate, and so does each later step when it runs. */
  check({ steps, connection }: Plan, progress: PlanProgress, skip: number[] = []): CheckedStep[] {
    const { planHistory, credits, checker, asking, approvalStep } = this.#needs;
    const { caller, isPersonActing, hooks } = progress;
    const balance = credits.balance(connection);
    let [calls, cost] = [0, 0];
    return eachStep(steps, (step, earlier: CheckedStep[]) => {
      if (skip.includes(earlier.length + 1))
        return { ...step, why: null, wasSentBefore: false, isSkipped: true };
      const call = checker.admit({ ...step.attempt, isPersonActing, rateCounted: progress.rateCounted });
      progress.rateCounted = true;
      if (++calls > (connection.callsPerMinute ?? Infinity)) throw tooManySteps(calls - 1);
      const own = call.operation.readOnly ? 0 : call.operation.source.writeCost;
      if (balance && balance.left < cost + own - 1e-6)
        throw refuse.outOfCredit(own, { ...balance, left: balance.left - cost });
      cost += own;
      asking.assertNotDenied(call);
      const wasSentBefore = planHistory.wasSent(call, step.key);
      const why = approvalStep.whyUnapproved(call, { caller, hook: hooks.get(earlier.length) });
      return {
        ...step,
        call,
        wasSentBefore,
        why: wasSentBefore && why !== 'uncertain_write' ? 'already_sent' : why,
        isSkipped: false,
      };
    });
  }

  #identify(step: ProposedStep, caller: AssistantCaller, earlier: Step[]): Step {
    const given = withReferencesParsed(step.arguments);
    const { references } = withoutReferences(given);
    const unknown = references.size > 0 ? [...references.keys()] : undefined;
    const attempt: Attempt = {
      caller,
      name: step.name,
      arguments: mapReferences(given, () => STAND_IN),
      unknown,
    };
    const call = this.#needs.checker.identify(attempt);
    // The references must be found under the names that the person sees and the source gets.
    const renamed = this.#needs.checker.underOriginalNames(call.operation, given);
    if (renamed.refusal) throw renamed.refusal;
    if (renamed.arguments !== given)
      return this.#identify({ ...step, arguments: renamed.arguments }, caller, earlier);
    const args = [...references].reduce(
      (all, [argument, reference]) => withValueAt(all, pointerKeys(argument) ?? [], reference) as JsonObject,
      call.arguments,
    );
    checkReferences(
      given,
      call.operation,
      earlier.map((it) => it.call.operation),
    );
    // A reference inside a list or an object that came as JSON text shows only now.
    if (withoutReferences(args).references.size > references.size)
      return this.#identify({ ...step, arguments: args }, caller, earlier);
    const meant = mapReferences(args, ({ $step, pointer }) => ({
      $step: earlier[Number($step) - 1]?.key,
      pointer,
    }));
    return {
      call,
      attempt,
      arguments: args,
      references,
      key: keyOf(call.connection.id, call.operation, meant),
    };
  }
}

function tooManySteps(callsPerMinute: number): NovaError {
  return new NovaError(
    'rate_limited',
    `This assistant may make ${callsPerMinute} calls a minute. Propose a shorter plan.`,
    { retry_after_ms: MINUTE },
  );
}
