import type { Assistant } from '../../shared/contract/assistants.ts';
import type { InputOf, RouteName } from '../../shared/contract/routes.ts';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { request } from './bridge.ts';

interface RouteCall {
  name: RouteName;
  input: unknown;
  workspaceId: string | null;
}

/** The routes that write to assistants' configs, and whose config a call would write to. */
const edits: { [Name in RouteName]?: (input: InputOf<Name>, assistant: Assistant) => boolean } = {
  // A change of what a working connection may use leaves its entry as it is.
  'assistants.connect': ({ id, projectDir = null, newToken }, { id: other, links }) =>
    id === other && (newToken === true || !links.some((it) => it.projectDir === projectDir && !it.problem)),
  'assistants.disconnect': ({ id }, assistant) => id === assistant.id,
  'assistants.import': ({ servers }, { id }) => servers.some(({ assistantId }) => assistantId === id),
  'workspaces.delete': (_input, { links }) => links.length > 0,
};

async function runningAssistants({ name, input, workspaceId }: RouteCall): Promise<Assistant[]> {
  const isEdited = edits[name] as ((input: unknown, assistant: Assistant) => boolean) | undefined;
  if (!isEdited) return [];
  const affected = name === 'workspaces.delete' ? (input as InputOf<typeof name>).id : workspaceId;
  return (await request('assistantsToQuit', affected)).filter((assistant) => isEdited(input, assistant));
}

/**
 * Before a call that edits the config of a running assistant which would undo that, asks the person to quit it.
 * `leftRunning` holds those that they chose not to quit, so that one action asks only once.
 */
export async function askToQuitFirst(call: RouteCall, leftRunning: Set<string>): Promise<void> {
  for (const { id, name } of await runningAssistants(call)) {
    if (leftRunning.has(id)) continue;
    const how = 'Closing its window is not enough. Choose Quit in its menu, or from its icon near the clock.';
    await confirmOrThrow({
      title: `Quit ${name} first`,
      body: [`While ${name} is running, it can write over its settings and undo Nova’s change.`, how],
      confirm: 'I have quit it',
    });
    if (!(await runningAssistants(call)).some((assistant) => assistant.id === id)) continue;
    // Nova's look may be wrong, and must never keep the person from cutting an assistant off.
    await confirmOrThrow({
      title: `${name} is still running`,
      body: [how, 'If you go on while it runs, the change may not last.'],
      confirm: 'Go on anyway',
      destructive: true,
    });
    leftRunning.add(id);
  }
}
