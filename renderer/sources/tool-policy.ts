import type { SourceOperation, SourcePolicy } from '../../shared/contract/sources.ts';
import { askLevel, overrideOf } from '../approvals/lost-prompts.ts';
import { toggled } from '../ui/arrays.ts';

type Stance = 'allow' | 'ask' | 'block';
export type ToolPolicy = Pick<
  SourcePolicy,
  'allowedTools' | 'blockedTools' | 'approval' | 'gatedTools' | 'overrides'
>;
type Tool = Pick<SourceOperation, 'name' | 'readOnly'>;

export function stanceOf(policy: ToolPolicy, { name, readOnly }: Tool): Stance {
  const blocked = policy.allowedTools
    ? !policy.allowedTools.includes(name)
    : policy.blockedTools?.includes(name);
  if (blocked) return 'block';
  return askLevel(policy, name, readOnly) === 'never' ? 'allow' : 'ask';
}

/** An undefined field is removed, and so is an override that is left with none. */
export function withOverride(
  policy: ToolPolicy,
  name: string,
  change: ToolPolicy['overrides'][string],
): ToolPolicy['overrides'] {
  const fields = Object.entries({ ...overrideOf(policy, name), ...change }).filter(
    ([, value]) => value !== undefined,
  );
  const others = Object.entries(policy.overrides).filter(([tool]) => tool !== name);
  return Object.fromEntries(fields.length > 0 ? [...others, [name, Object.fromEntries(fields)]] : others);
}

function withBlocked(
  { allowedTools, blockedTools }: ToolPolicy,
  name: string,
  blocked: boolean,
): Partial<ToolPolicy> {
  if (allowedTools) return { allowedTools: toggled(allowedTools, name, !blocked) };
  const names = toggled(blockedTools ?? [], name, blocked);
  return { blockedTools: names.length > 0 ? names : null };
}

/** The smallest change that gives a tool this stance: an override only where the source's own policy would differ. */
export function takeStance(policy: ToolPolicy, tool: Tool, stance: Stance): Partial<ToolPolicy> {
  const filter = withBlocked(policy, tool.name, stance === 'block');
  if (stance === 'block' || stanceOf({ ...policy, ...filter }, tool) === stance) return filter;
  const inherited = { ...filter, overrides: withOverride(policy, tool.name, { approval: undefined }) };
  if (stanceOf({ ...policy, ...inherited }, tool) === stance) return inherited;
  return { ...filter, overrides: withOverride(policy, tool.name, { approval: stance }) };
}
