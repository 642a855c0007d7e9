import type { SourceOperation, SourcePolicy } from '../../shared/contract/sources.ts';
import { operationTitle } from '../../shared/titles.ts';
import { askLevel, asksLess, warnOfLostPrompts } from '../approvals/lost-prompts.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { revealed } from '../ui/hidden-characters.ts';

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
    const after = askLevel({ ...before, ...patch }, tool.name, tool.readOnly);
    if (asksLess(askLevel(before, tool.name, tool.readOnly), after)) {
      const title = `“${revealed(operationTitle(tool))}”`;
      await warnOfLostPrompts([
        after === 'never'
          ? `Any assistant that may use ${title} will run it without asking you.${tool.destructive ? ' It can delete or overwrite things.' : ''}`
          : `Standing rules and each assistant’s own settings will be able to let ${title} run without asking.`,
      ]);
    }
    await call(`${routesOf(source)}.update`, { id, ...patch });
  });
  return (...input) => run(input);
}
