import { useState, type ReactNode } from 'react';
import type { Assistant } from '../../shared/contract/assistants.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import { NovaError } from '../../shared/errors.ts';
import { inPlainWords } from '../../shared/plain-words.ts';
import { useAction, type Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Facts, Row } from '../ui/layout.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { listed, moment } from '../ui/words.ts';
import { disconnectEffect, targetOf, type Link } from './links.ts';
import { SetupDialog } from './manual-dialog.tsx';

/** If the new token cannot be written, the old one still works. It may have leaked, so it can be stopped anyway. */
async function replaceInSettings(call: Call, assistant: Assistant, link: Link): Promise<void> {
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

/** Shows how the assistant is connected, and lets the person replace its token or disconnect it. */
export function ConnectionAccess({
  connection,
  found,
}: {
  connection: Connection;
  found: Assistant[];
}): ReactNode {
  const { id, name } = connection;
  const [token, setToken] = useState<string | null>(null);
  const [link] = found.flatMap((assistant) =>
    assistant.links.filter((each) => each.connectionId === id).map((each) => ({ ...each, assistant })),
  );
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
    if (link) await replaceInSettings(call, link.assistant, link);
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
      <div className="card padded">
        <Facts
          facts={{
            Added: `${moment(connection.createdAt)}${connection.signedIn ? ', by signing in' : ''}`,
            'Last request': connection.lastSeenAt
              ? moment(connection.lastSeenAt)
              : `None yet. ${link?.assistant.restartHint ?? ''}`,
            'Settings file': link && <code>{link.configPath}</code>,
            'Project folder': link?.projectDir && <code>{link.projectDir}</code>,
            'Servers brought in': link && listed(link.importedServers),
          }}
        />
      </div>
      <ul className="card rows">
        <Row title="Replace its token" detail="Do this if the token may have leaked.">
          <Button busy={rotate.busy} onClick={() => rotate.run()}>
            Replace…
          </Button>
        </Row>
        <Row title="Stop using Nova" detail={removal.effect}>
          <Button busy={remove.busy} onClick={() => remove.run()}>
            {removal.label}…
          </Button>
        </Row>
      </ul>
      {token && <SetupDialog name={name} token={token} onClose={() => setToken(null)} />}
    </>
  );
}
