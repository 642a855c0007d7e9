import { z } from 'zod';
import { PLAN_OPERATION } from '../../../shared/contract/approvals.ts';
import { jsonObject } from '../../../shared/contract/route.ts';
import { NovaError } from '../../../shared/errors.ts';
import { assertShallow } from '../../../shared/json.ts';
import { limits, SECOND } from '../../../shared/limits.ts';
import { isOpen } from '../approvals/life-cycle.ts';
import { closed } from '../approvals/refusals.ts';
import type { CallRequest } from '../call/call.ts';
import { stillRunning } from '../jobs/jobs.ts';
import type { PlanRequest } from '../plans/plans.ts';
import { storedRequest } from '../plans/stored-request.ts';
import { builtIn, jsonResult, lenient, rowLimit, type Context } from './built-in.ts';

/** The built-in tools that make a call, or fetch the result of an earlier one. */

const JOB_WAIT_MS = 20 * SECOND;

/** A model that is asked for JSON text may send none for an operation without arguments. */
const operationArguments = z
  .preprocess((value) => (value === '' || value === null ? {} : value), lenient(jsonObject))
  .optional();

const callNovaOperation = builtIn({
  name: 'call_nova_operation',
  title: 'Call an operation',
  description:
    'Runs any operation found with find_operations. It can change or delete data, so Nova may hold it until the person approves.',
  occasion: 'call',
  input: {
    operation_id: z.string(),
    arguments: operationArguments.describe("As in the operation's input_schema."),
  },
  run({ operation_id: name, arguments: args = {} }, { needs, caller, connection }) {
    assertShallow(args);
    return needs.answers.answer({ caller, name: needs.names.widen(connection, name), arguments: args });
  },
});

const step = z.strictObject({ operation_id: z.string(), arguments: operationArguments });

const proposePlan = builtIn({
  name: PLAN_OPERATION,
  title: 'Propose a plan',
  description:
    'Use this for several changes: the person approves them all at once. Steps run in order, and stop at the first error. An id argument may be {"$step":1,"pointer":"/id"}: that value in the result of an earlier write, counted from 1.',
  occasion: 'call',
  input: {
    title: z.string().trim().min(1).describe('The job, in a few words for the person.'),
    steps: lenient(z.array(step).min(1).max(limits.planSteps)),
  },
  run({ title, steps }, { needs, caller, connection }) {
    const proposed = steps.map(({ operation_id: name, arguments: args }) => {
      assertShallow({ steps: [{ args }] });
      return { name: needs.names.widen(connection, name), arguments: args ?? {} };
    });
    return needs.answers.answer({ caller, title, steps: proposed });
  },
});

async function storedCall(
  approvalId: string,
  { needs, caller: asking }: Context,
): Promise<CallRequest | PlanRequest> {
  const caller = await needs.projects.locate(
    asking,
    needs.approvals.get(approvalId)?.project ? 'project' : 'nothing',
  );
  const approval = needs.approvals.get(approvalId);
  if (approval?.connectionId !== caller.connectionId || (approval.project ?? null) !== caller.project) {
    throw new NovaError(
      'approval_not_found',
      'You have no approval request with that id. Make the call again to ask anew.',
    );
  }
  if (!isOpen(approval) && !needs.keptResults.for(caller.connectionId).some(({ id }) => id === approvalId))
    throw closed(approval);
  return storedRequest(needs, approval, caller);
}

const waitForApproval = builtIn({
  name: 'wait_for_approval',
  title: 'Wait for approval',
  description:
    "After an approval_required error: waits for the person's answer and, on a yes, runs that call or plan once and returns its result, also if Nova has run it already. If it answers approval_required again, they have not decided yet.",
  occasion: 'call',
  input: { approval_id: z.string() },
  run: async ({ approval_id: id }, context) => context.needs.answers.answer(await storedCall(id, context)),
});

const readResult = builtIn({
  name: 'read_result',
  title: 'Read a long result',
  description:
    'Reads more of a result that was cut short and gave a result_id: page through it, search it, or pick a part of its JSON.',
  occasion: 'lookUp',
  input: {
    result_id: z.string(),
    offset: lenient(z.int().min(0)).optional(),
    limit: rowLimit.describe('Bytes; items of a list; or matches.'),
    pattern: z.string().optional().describe('A regular expression to search for.'),
    pointer: z.string().optional().describe('A JSON Pointer, such as /items/0.'),
  },
  run: async (request, { needs, caller }) =>
    needs.results.read(await needs.projects.locate(caller, 'project'), request),
});

const getJob = builtIn({
  name: 'get_job',
  title: 'Get a job',
  description:
    'After a slow call answered with a job_id: waits up to 20 seconds, then returns its result, or says that it is still running.',
  occasion: 'lookUp',
  input: { job_id: z.string() },
  async run({ job_id: id }, { needs, caller }) {
    const { jobs, checker, projects } = needs;
    const reader = await projects.locate(caller, jobs.get(id)?.project ? 'project' : 'nothing');
    if (jobs.ownedBy(reader, id).status === 'running') {
      await jobs.waitFor(id, JOB_WAIT_MS);
      checker.check('lookUp', { connection: checker.connectionOf(caller), attempt: {} });
    }
    const job = jobs.ownedBy(reader, id);
    const state = { job_id: id, status: job.status };
    if (job.status === 'running') return stillRunning(id);
    if (job.error) return { ...jsonResult({ ...state, error: job.error }), isError: true };
    const result = await jobs.resultOf(job);
    if (result) return result;
    const next =
      job.status === 'interrupted'
        ? 'Nova restarted while this call was running, and has not run it again. It may have taken effect: check before repeating it.'
        : 'The call finished, but its result is no longer kept.';
    return jsonResult({ ...state, next_step: next });
  },
});

export const callingTools = [callNovaOperation, proposePlan, waitForApproval, readResult, getJob];
