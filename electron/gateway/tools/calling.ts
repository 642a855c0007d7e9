import { z } from 'zod';
import { jsonObject } from '../../../shared/contract/route.ts';
import { NovaError } from '../../../shared/errors.ts';
import { assertShallow } from '../../../shared/json.ts';
import { SECOND } from '../../../shared/limits.ts';
import { closed } from '../approvals/answers.ts';
import { isOpen } from '../approvals/approvals.ts';
import type { CallRequest } from '../gate/admission.ts';
import { stillRunning } from '../jobs.ts';
import { builtIn, jsonResult, lenient, type Context } from './built-in.ts';

/** The built-in tools that make a call, or fetch what one has left. */

const JOB_WAIT_MS = 20 * SECOND;

const callNovaOperation = builtIn({
  name: 'call_nova_operation',
  title: 'Call an operation',
  description:
    'Runs any operation found with find_operations. It can change or delete data, so Nova may hold it until the person approves.',
  stoppedBy: 'gate',
  input: {
    operation_id: z.string(),
    arguments: lenient(jsonObject).optional().describe("As in the operation's input_schema."),
  },
  run({ operation_id: name, arguments: args = {} }, { gateway, caller, connection }) {
    assertShallow(args);
    return gateway.gate.call({ caller, name: gateway.names.widen(connection, name), arguments: args });
  },
});

function storedCall(approvalId: string, { gateway, caller }: Context): CallRequest {
  const approval = gateway.approvals.get(approvalId);
  if (approval?.connectionId !== caller.connectionId) {
    throw new NovaError(
      'approval_not_found',
      'You have no approval request with that id. Make the call again to ask anew.',
    );
  }
  if (!isOpen(approval)) throw closed(approval);
  const name = gateway.catalogue.resolve(approval.operation)?.id ?? approval.shown.operationId;
  return { caller, name, approvalId, arguments: gateway.approvals.exactArguments(approval) };
}

const waitForApproval = builtIn({
  name: 'wait_for_approval',
  title: 'Wait for approval',
  description:
    "After an approval_required error: waits for the person's answer and, on a yes, runs that call once and returns its result. If it answers approval_required again, they have not decided yet.",
  stoppedBy: 'gate',
  input: { approval_id: z.string() },
  run: ({ approval_id: id }, context) => context.gateway.gate.call(storedCall(id, context)),
});

const readResult = builtIn({
  name: 'read_result',
  title: 'Read a long result',
  description:
    'Reads more of a result that was cut short and gave a result_id: page through it, search it, or pick a part of its JSON.',
  stoppedBy: 'pause',
  input: {
    result_id: z.string(),
    offset: lenient(z.int().min(0)).optional(),
    limit: lenient(z.int().min(1)).optional().describe('Bytes; items of a list; or matches.'),
    pattern: z.string().optional().describe('A regular expression to search for.'),
    pointer: z.string().optional().describe('A JSON Pointer, such as /items/0.'),
  },
  run: (request, { gateway, connection }) => gateway.results.read(connection.id, request),
});

const getJob = builtIn({
  name: 'get_job',
  title: 'Get a job',
  description:
    'After a slow call answered with a job_id: waits up to 20 seconds, then returns its result, or says that it is still running.',
  stoppedBy: 'pause',
  input: { job_id: z.string() },
  async run({ job_id: id }, { gateway, caller, connection }) {
    const { jobs, gate } = gateway;
    if (jobs.ownedBy(connection.id, id).status === 'running') {
      await jobs.waitFor(id, JOB_WAIT_MS);
      gate.admission.checkNotPaused(gate.admission.connectionOf(caller));
    }
    const job = jobs.ownedBy(connection.id, id);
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

export const callingTools = [callNovaOperation, waitForApproval, readResult, getJob];
