// Earlier requests and denials, in the form that a rule can be held against.
import { withoutReferences } from '../../../shared/calls/step-references.ts';
import { parseIfJson } from '../../../shared/json-text.ts';
import { isJsonObject } from '../../../shared/json.ts';
import { splitOperationId } from '../../../shared/titles.ts';
import type { LoggedRow } from '../../store/activity-queries.ts';
import { deniedCalls, type DeniedRow } from '../../store/activity-summaries.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { JudgedCall } from '../rules/rules.ts';
import { wasTurnedDown, callsOf } from './life-cycle.ts';
import { stepArguments } from './plan-preview.ts';

interface Needs {
  store: Store;
  catalogue: Catalogue;
}

/** One for each step of a plan. Undefined where the operation is gone. */
export function callsAskedFor(
  { store, catalogue }: Needs,
  approval: ApprovalRecord,
): (JudgedCall | undefined)[] {
  const shown = store.approvalArguments.get(approval.id)?.shown ?? {};
  const all = approval.steps
    ? stepArguments(shown).map(withoutReferences)
    : [{ known: shown, references: new Map<string, never>() }];
  const asker = { connection: { id: approval.connectionId }, project: approval.project ?? null };
  return callsOf(approval).map(({ operation: ref }, at) => {
    const [operation, args] = [catalogue.resolve(ref), all[at]];
    return (
      operation &&
      args && { ...asker, operation, arguments: args.known, unknown: [...args.references.keys()] }
    );
  });
}

type Row = Pick<LoggedRow, keyof DeniedRow>;

export function loggedOperation(catalogue: Catalogue, { sourceId, operationId }: Row): Operation | undefined {
  return sourceId === null
    ? undefined
    : catalogue.resolve({ sourceId, name: splitOperationId(operationId).name });
}

/** Undefined if the log no longer has the arguments. Long values in them are cut. */
export function loggedCall(operation: Operation, row: Row): JudgedCall | undefined {
  // Earlier formats cut the JSON itself.
  const args = parseIfJson(row.arguments ?? '');
  if (!isJsonObject(args)) return undefined;
  return { connection: { id: row.connectionId }, operation, project: row.project, arguments: args };
}

/** The calls to this source that the person or their hook denied, and the steps that the person left out. */
export function callsDenied(needs: Needs, { id: sourceId, workspaceId }: Operation['source']): JudgedCall[] {
  const { store, catalogue } = needs;
  const asked = store.approvals
    .in(workspaceId)
    .filter(
      (it) =>
        (it.status === 'denied' || it.skip?.length) &&
        callsOf(it).some(({ operation }) => operation.sourceId === sourceId),
    )
    .flatMap((it) => callsAskedFor(needs, it).filter((_call, at) => wasTurnedDown(it, at)));
  const logged = deniedCalls(store.database, workspaceId).map((row) => {
    const operation = row.sourceId === sourceId && loggedOperation(catalogue, row);
    return operation ? loggedCall(operation, row) : undefined;
  });
  return [...asked, ...logged].filter((call) => call !== undefined);
}
