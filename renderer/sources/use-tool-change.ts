import type { SourceOperation, SourcePolicy } from '../../shared/contract/sources.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { promptsLostByTool, warnOfLostPrompts } from '../policy/lost-prompts.ts';

export type ChangeTool = (
  tool: SourceOperation,
  change: (policy: SourcePolicy) => Partial<SourcePolicy>,
) => void;

/** Changes one tool's policy. Each change starts from the stored policy, so quick ones do not undo each other. */
export function useToolChange(source: Source): ChangeTool {
  const { id } = source;
  const { run } = useAction(async (call, [tool, change]: Parameters<ChangeTool>) => {
    const before = await call(`${routesOf(source)}.get`, { id });
    const patch = change(before);
    await warnOfLostPrompts(promptsLostByTool(before, { ...before, ...patch }, tool));
    await call(`${routesOf(source)}.update`, { id, ...patch });
  });
  return (...input) => run(input);
}
