import { stringify } from 'safe-stable-stringify';
import type { JsonObject } from '../../../shared/json.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import type { Source } from '../../data/lists.ts';
import { fetchAll } from '../../data/queries.ts';
import { idPrefixOf } from '../../policy/tool-ids.ts';
import { confirmOrThrow } from '../../ui/overlays.tsx';
import { count } from '../../ui/words.ts';

/** Where a source's calls go. What the person has allowed holds only there. */
const DESTINATION = ['url', 'baseUrl', 'command', 'args', 'cwd'];

async function allowancesOf(source: Source): Promise<string[]> {
  const { name, workspaceId } = source;
  const isOwn = (operationId: string): boolean => operationId.startsWith(idPrefixOf(source));
  const [allRules, pending, approved] = await Promise.all([
    fetchAll('rules.list', { all: true }, workspaceId),
    fetchAll('approvals.history', { status: 'pending' }, workspaceId),
    fetchAll('approvals.history', { status: 'approved' }, workspaceId),
  ]);
  const rules = allRules.filter(
    ({ effect, operationIds }) => effect === 'allow' && operationIds.some(isOwn),
  ).length;
  const requests = [...pending, ...approved].filter(({ sourceNames }) => sourceNames.includes(name)).length;
  return [
    ...(rules > 0 ? [`${count(rules, 'standing rule')} for its tools will be deleted.`] : []),
    ...(requests > 0 ? [`${count(requests, 'open request')} will be withdrawn.`] : []),
  ];
}

/** Asks before a change that would take away the source's rules, requests or sign-in. */
export async function warnOfLosses(source: Source, change: JsonObject): Promise<void> {
  const saved: JsonObject = source;
  const differs = (field: string): boolean =>
    field in change && stringify(change[field]) !== stringify(saved[field]);
  const moves = DESTINATION.some(differs);
  const losses = [
    ...(moves ? await allowancesOf(source) : []),
    ...(source.signedIn && (moves || differs('auth')) ? ['You will be signed out of it.'] : []),
  ];
  if (losses.length === 0) return;
  await confirmOrThrow({
    title: `Change how Nova reaches ${sourceTitle(source)}?`,
    body: losses,
    confirm: 'Change it',
    destructive: true,
  });
}
