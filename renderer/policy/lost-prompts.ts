// The warnings before a change that makes Nova ask less. They compare the shared policy's answers.
import type { AskReason } from '../../shared/contract/approvals.ts';
import type { ConnectionSettings } from '../../shared/contract/connections.ts';
import type { SourceOperation, SourcePolicy } from '../../shared/contract/sources.ts';
import {
  countsAsRead,
  ruleMayWaive,
  whyAsk,
  type ApprovalSettings,
} from '../../shared/policy/approval-policy.ts';
import { operationTitle } from '../../shared/titles.ts';
import { revealed } from '../ui/hidden-characters.ts';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { listed } from '../ui/words.ts';

/** Why Nova asks about a tool once it is reviewed, since the settings outlast the review. */
function reasonAfterReview(
  settings: ApprovalSettings,
  name: string,
  readOnlyHint: boolean,
  askBeforeWrites = true,
): AskReason | null {
  const tool = { name, review: 'accepted' } as const;
  return whyAsk(
    settings,
    { ...tool, readOnly: countsAsRead(settings, tool, readOnlyHint) },
    { askBeforeWrites },
  );
}

/** Higher for a reason that prompts more often. */
function strictness(why: AskReason | null): number {
  if (why === null) return 0;
  if (why === 'once') return 1;
  return ruleMayWaive(why) ? 2 : 3;
}

/** Whether Nova would ask less about a tool, with "Ask before changes" either on or off. */
function asksLess(
  before: ApprovalSettings,
  after: ApprovalSettings,
  name: string,
  readOnlyHint: boolean,
): boolean {
  return [true, false].some(
    (askBeforeWrites) =>
      strictness(reasonAfterReview(after, name, readOnlyHint, askBeforeWrites)) <
      strictness(reasonAfterReview(before, name, readOnlyHint, askBeforeWrites)),
  );
}

export function promptsLostByTool(
  before: ApprovalSettings,
  after: ApprovalSettings,
  tool: SourceOperation,
): string[] {
  if (!asksLess(before, after, tool.name, tool.readOnly)) return [];
  const title = `“${revealed(operationTitle(tool))}”`;
  const why = reasonAfterReview(after, tool.name, tool.readOnly);
  let loss = `Standing rules and each assistant’s own settings will be able to let ${title} run without asking.`;
  if (why === 'once')
    loss = `A request for ${title} that you have approved once can be repeated without asking.`;
  if (why === null)
    loss = `Any assistant that may use ${title} will run it without asking you.${tool.destructive ? ' It can delete or overwrite things.' : ''}`;
  const now = { ...tool, readOnly: countsAsRead(after, tool, tool.readOnly) };
  const waitsForReview = why === null && whyAsk(after, now, { askBeforeWrites: true }) !== null;
  return waitsForReview ? [loss, 'This starts once you have reviewed the tool.'] : [loss];
}

/** Stands for every tool that no setting names; no real tool has an empty name. */
const ANY_OTHER_TOOL = '';

type SourceSettings = ApprovalSettings & Pick<SourcePolicy, 'reviewChanges' | 'writes'>;

export function promptsLostBySource(before: SourceSettings, after: SourceSettings): string[] {
  const loses = (tool: string): boolean => [true, false].some((hint) => asksLess(before, after, tool, hint));
  const losses: string[] = [];
  if (loses(ANY_OTHER_TOOL)) {
    if (after.gatedTools)
      losses.push('Tools that are not on your list will run without asking, even those that delete things.');
    else if (after.approval === 'never')
      losses.push('This source’s tools will run without asking, even those that delete things.');
    else if (after.approval === 'once')
      losses.push('A request that you have approved once can be repeated without asking.');
    else
      losses.push(
        'Tools that only read will run without asking. The rest will follow standing rules and each assistant’s “Ask before changes”.',
      );
    if (Object.values(after.overrides).some(({ approval }) => approval === 'ask'))
      losses.push('A tool with “Ask every time” in its own options will still ask.');
  }
  // The sentences above cover every tool, except those on the new list.
  const listedBefore = losses.length > 0 ? [] : (before.gatedTools ?? []);
  const named = [...new Set([...listedBefore, ...(after.gatedTools ?? [])])].filter(loses);
  if (named.length > 0) losses.push(`Nova will ask less often, or not at all, about ${listed(named)}.`);
  if (after.writes === 'ask_if_risky' && before.writes !== after.writes && !after.approval)
    losses.push('Tools that only add or edit something will run without asking.');
  if (before.reviewChanges && !after.reviewChanges)
    losses.push('When the source changes a tool, assistants will use the new version without your review.');
  return losses;
}

export function promptsLostByConnection(before: ConnectionSettings, after: ConnectionSettings): string[] {
  const losses: string[] = [];
  if (before.askBeforeWrites && !after.askBeforeWrites)
    losses.push(
      `${after.name} will change and delete things without asking, except where a source is set to ask or a tool has “Ask every time”.`,
    );
  if (after.approvalHookId && after.approvalHookId !== before.approvalHookId)
    losses.push('The webhook will be able to approve requests in your place.');
  if (
    before.workingHours?.outside === 'ask' &&
    (after.workingHours?.outside ?? 'reads-only') === 'reads-only'
  ) {
    losses.push('Nova will stop asking about requests outside the present working hours.');
  }
  return losses;
}

export async function warnOfLostPrompts(losses: string[]): Promise<void> {
  if (losses.length > 0)
    await confirmOrThrow({ title: 'Nova will ask you less', body: losses, confirm: 'Ask me less' });
}
