import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf } from '../../../shared/client/client.ts';
import type { ActivityRow } from '../../../shared/contract/activity.ts';
import { localTime } from '../../../shared/moments.ts';
import { oneLine } from '../../../shared/text.ts';
import { callerName } from '../../../shared/titles.ts';
import type { CommandContext } from '../context.ts';
import { plain, print } from '../terminal.ts';

const ASK_EVERY_MS = 500;
const FIRST_ROWS = 20;

const numberOf = ({ id }: ActivityRow): number => Number(id.replace(/^\D+/, ''));

function lineOf(row: ActivityRow): string {
  const outcome = row.held ? 'held' : (row.errorCode ?? row.outcome);
  const parts = [
    localTime(row.createdAt),
    row.id,
    callerName(row),
    row.operationId,
    outcome,
    row.subject ?? '',
  ];
  return plain(parts.map(oneLine).join('  ')).trimEnd();
}

/** Prints the latest rows, oldest first, and then each call as it is held or ends, until the person stops it. */
export async function followActivity(
  { nova, json }: CommandContext,
  input: InputOf<'activity.list'>,
): Promise<never> {
  const { limit = FIRST_ROWS, cursor, outcome, write, query, ...fixed } = input;
  const newerThan = async (floor: number, filter: typeof input): Promise<ActivityRow[]> => {
    const { data, nextCursor } = await nova.activity.list(filter);
    const rows = data.filter((row) => numberOf(row) > floor);
    const isPageNew = nextCursor !== null && rows.length === data.length;
    return isPageNew ? [...rows, ...(await newerThan(floor, { ...filter, cursor: nextCursor }))] : rows;
  };
  const first = (await nova.activity.list({ ...input, limit })).data.at(-1);
  /** Every row up to this one has ended, and has had its line. */
  let floor = first ? numberOf(first) - 1 : 0;
  const printed = new Map<number, string>();
  for (;;) {
    // A row may come to match only once it has ended, so the floor stays below every call that still runs.
    const [latest] = (await nova.activity.list({ ...fixed, limit: 1 })).data;
    const running = await newerThan(floor, { ...fixed, outcome: 'running' });
    for (const row of (await newerThan(floor, { ...fixed, outcome, write, query })).toReversed()) {
      const state = row.held ? 'held' : row.outcome;
      if ((state === 'running' && outcome !== 'running') || printed.get(numberOf(row)) === state) continue;
      printed.set(numberOf(row), state);
      print(json ? JSON.stringify(row) : lineOf(row));
    }
    floor = Math.min(latest ? numberOf(latest) : floor, ...running.map((row) => numberOf(row) - 1));
    for (const number of printed.keys()) if (number <= floor) printed.delete(number);
    await sleep(ASK_EVERY_MS);
  }
}
