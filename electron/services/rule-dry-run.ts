import { setImmediate as nextTurn } from 'node:timers/promises';
import { OWN_CONNECTIONS } from '../../shared/contract/activity.ts';
import type { DryRun } from '../../shared/contract/rules.ts';
import { limits } from '../../shared/limits.ts';
import { EVERY } from '../../shared/rules/every.ts';
import { findRows, presentRow, type ActivityReaderNeeds } from '../gateway/activity/activity-reader.ts';
import { loggedCall, loggedOperation } from '../gateway/approvals/past-calls.ts';
import type { CallObserver } from '../gateway/previews/call-observer.ts';
import { aboutTools } from '../gateway/rules/rule-bodies.ts';
import { isAbout, type RuleDefinition, type Rules } from '../gateway/rules/rules.ts';
import { rowNumberOf, type LoggedRow } from '../store/activity-queries.ts';

const ROWS = { inAll: 5000, atOnce: 250 };
const JUDGED_AT_ONCE = 25;

export interface DryRunNeeds extends ActivityReaderNeeds {
  rules: Rules;
  observer: CallObserver;
}

/** The latest rows that the rule could be about. */
async function* latestRows(
  needs: DryRunNeeds,
  workspaceId: string,
  rule: RuleDefinition,
): AsyncGenerator<LoggedRow> {
  const [only, ...others] = new Set(rule.operations.map(({ sourceId }) => sourceId));
  const sourceId = others.length === 0 && only !== EVERY ? only : undefined;
  const query = { workspaceId, sourceId, connectionId: rule.connectionId ?? undefined };
  let beforeId: number | undefined;
  for (let read = 0; read < ROWS.inAll; read += ROWS.atOnce) {
    const rows = await findRows(needs, { ...query, beforeId }, ROWS.atOnce);
    yield* rows.filter(({ connectionId }) => connectionId !== OWN_CONNECTIONS.nova);
    if (rows.length < ROWS.atOnce) return;
    beforeId = rowNumberOf(rows.at(-1)?.id ?? '');
    await nextTurn();
  }
}

/** Holds a rule against the log. Paths are judged by the disk as it is now. */
export async function dryRun(needs: DryRunNeeds, workspaceId: string, rule: RuleDefinition): Promise<DryRun> {
  const { catalogue, rules, observer } = needs;
  const counts = { examined: 0, covered: 0, denied: 0, doubts: 0 };
  const data: DryRun['data'] = [];
  await observer.caughtUp();
  for await (const row of latestRows(needs, workspaceId, rule)) {
    const operation = loggedOperation(catalogue, row);
    const call = operation && isAbout(rule, row.connectionId, operation) && loggedCall(operation, row);
    if (!call) continue;
    if (++counts.examined % JUDGED_AT_ONCE === 0) await nextTurn();
    const finding = rules.judge(rule, call);
    if (finding === 'doubt') counts.doubts++;
    if (finding !== 'yes') continue;
    if (row.errorCode === 'approval_denied') counts.denied++;
    if (++counts.covered <= limits.pageRows) data.push(presentRow(needs, row));
  }
  const page = { object: 'list', data, hasMore: counts.covered > data.length, nextCursor: null } as const;
  return { ...page, ...counts, ...aboutTools(needs, rule) };
}
