import type { ConnectionSettings } from '../../shared/contract/connections.ts';
import type { SourcePolicy } from '../../shared/contract/sources.ts';
import { insist } from '../ui/overlays.tsx';
import { listed } from '../ui/words.ts';

type Asking = Pick<SourcePolicy, 'approval' | 'gatedTools' | 'overrides'>;
type Override = SourcePolicy['overrides'][string];

/** From the least asking to the most. `write` depends on the assistant's "ask before changes". */
const strictness = ['never', 'once', 'write', 'always'] as const;
type AskLevel = (typeof strictness)[number];

export function overrideOf({ overrides }: Asking, tool: string): Override {
  return (Object.hasOwn(overrides, tool) && overrides[tool]) || {};
}

/** How often the gate asks about a tool, leaving aside hours, changed tools and standing rules. */
export function askLevel(policy: Asking, tool: string, readOnly: boolean): AskLevel {
  const override = overrideOf(policy, tool);
  if (override.approval) return override.approval === 'ask' ? 'always' : 'never';
  if (policy.approval) return (policy.gatedTools?.includes(tool) ?? true) ? policy.approval : 'never';
  return (override.readOnly ?? readOnly) ? 'never' : 'write';
}

export function asksLess(before: AskLevel, after: AskLevel): boolean {
  return strictness.indexOf(after) < strictness.indexOf(before);
}

/** Stands for every tool that no setting names; no real tool has an empty name. */
const ANY_OTHER_TOOL = '';

export function promptsLostBySource(
  before: Asking & { reviewChanges: boolean },
  after: Asking & { reviewChanges: boolean },
): string[] {
  const loses = (tool: string): boolean =>
    [true, false].some((readOnly) =>
      asksLess(askLevel(before, tool, readOnly), askLevel(after, tool, readOnly)),
    );
  const named = [...new Set([...(before.gatedTools ?? []), ...(after.gatedTools ?? [])])].filter(loses);
  const losses: string[] = [];
  if (loses(ANY_OTHER_TOOL)) {
    if (after.gatedTools)
      losses.push('Tools that are not on your list will run without asking, even those that delete things.');
    else if (after.approval === 'never')
      losses.push('This source’s tools will run without asking, even those that delete things.');
    else if (after.approval === 'once')
      losses.push('A request that you have approved once can be repeated without asking.');
    else
      losses.push('Tools that only read will run without asking, and standing rules will apply to the rest.');
  } else if (named.length > 0)
    losses.push(`Nova will ask less often, or not at all, about ${listed(named)}.`);
  if (before.reviewChanges && !after.reviewChanges)
    losses.push('When the source changes a tool, assistants will use the new version without your review.');
  return losses;
}

export function promptsLostByConnection(before: ConnectionSettings, after: ConnectionSettings): string[] {
  const losses: string[] = [];
  if (before.askBeforeWrites && !after.askBeforeWrites)
    losses.push(
      `${after.name} will change and delete things without asking, unless a source or a tool is set to ask.`,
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
    await insist({ title: 'Nova will ask you less', body: losses, confirm: 'Ask me less' });
}
