import { useState, type ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import { NovaError } from '../../shared/errors.ts';
import { inPlainWords } from '../../shared/plain-words.ts';
import { useAction, type Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Row } from '../ui/layout.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import { disconnectEffect, targetOf, type AssistantLink } from './links.ts';
import { SetupDialog } from './manual-dialog.tsx';

/** If the new token cannot be written, the old one still works. It may have leaked, so it can be stopped anyway. */
async function replaceInSettings(call: Call, link: AssistantLink): Promise<void> {
  const { assistant } = link;
  try {
    await call('assistants.connect', { ...targetOf(assistant, link), newToken: true });
    toast(`The token is replaced. ${assistant.restartHint}`);
  } catch (error) {
    if (!(error instanceof NovaError)) throw error;
    await confirmOrThrow({
      title: 'The token was not replaced',
      body: [
        inPlainWords(error),
        `The old token still works. If you stop it, ${assistant.name} is shut out until you connect it again.`,
      ],
      confirm: 'Stop the old token',
      destructive: true,
    });
    await call('connections.rotate', { id: link.connectionId });
    toast('The old token no longer works.');
  }
}

export function ConnectionAccess({
  connection,
  link,
}: {
  connection: Connection;
  link: AssistantLink | undefined;
}): ReactNode {
  const { id, name } = connection;
  const [token, setToken] = useState<string | null>(null);
  const [addingFolder, setAddingFolder] = useState(false);
  const rotate = useAction(async (call) => {
    await confirmOrThrow({
      title: `Replace ${name}’s token?`,
      body: [
        'The old token stops working at once.',
        link
          ? 'Nova writes the new one into its settings.'
          : 'The assistant is shut out until you give it the new one.',
      ],
      confirm: 'Replace token',
    });
    if (link) await replaceInSettings(call, link);
    else setToken((await call('connections.rotate', { id })).token);
  });
  // Leaving now would lose the new token.
  useUnsavedMark(rotate.busy && 'saving');
  const removal = link
    ? {
        label: 'Disconnect and restore',
        effect: disconnectEffect(link.assistant),
      }
    : {
        label: 'Remove',
        effect: 'Its token, permissions and standing rules are deleted. Its history stays.',
      };
  const remove = useAction(async (call) => {
    await confirmOrThrow({
      title: `${link ? 'Disconnect' : 'Remove'} ${name}?`,
      body: [removal.effect],
      confirm: removal.label,
      destructive: true,
    });
    if (link) await call('assistants.disconnect', targetOf(link.assistant, link));
    else await call('connections.delete', { id });
    toast(`${name} is disconnected.`);
  });
  return (
    <>
      <ul className="card rows">
        {link?.assistant.supportsProjects && link.projectDir === null && (
          <Row title="Give one project its own permissions">
            <Button onClick={() => setAddingFolder(true)}>Connect a folder…</Button>
          </Row>
        )}
        <Row title="Replace its token" detail="Do this if the token may have leaked.">
          <Button busy={rotate.busy} onClick={() => rotate.run()}>
            Replace…
          </Button>
        </Row>
        <Row title="Stop using Nova">
          <Button busy={remove.busy} onClick={() => remove.run()}>
            {removal.label}…
          </Button>
        </Row>
      </ul>
      {addingFolder && link && (
        <ConnectDialog assistant={link.assistant} onClose={() => setAddingFolder(false)} />
      )}
      {token && <SetupDialog name={name} token={token} onClose={() => setToken(null)} />}
    </>
  );
}
