import { useState, type ReactNode } from 'react';
import type { Assistant } from '../../shared/contract/assistants.ts';
import { plainText } from '../../shared/plain-words.ts';
import { useAction } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Avatar, Badge, type Labelled } from '../ui/marks.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { count } from '../ui/words.ts';
import { ConnectDialog } from './connect-dialog.tsx';
import {
  connectsOnlyFolders,
  disconnectEffect,
  importableFor,
  targetOf,
  userLink,
  type Link,
} from './links.ts';
import { AWAITED } from './status.ts';
import './assistants.css';

const CONNECTED: Labelled = { label: 'Connected', tone: 'good' };

function describe(assistant: Assistant): string {
  if (assistant.problem) return plainText(assistant.problem);
  const link = userLink(assistant);
  const broken = assistant.links.find(({ problem }) => problem);
  if (broken?.problem) return plainText(broken.problem);
  if (link && !link.confirmedAt) return assistant.restartHint;
  const own = assistant.bypassing.length;
  if (link)
    return own > 0 ? `Still reaches ${count(own, 'server')} without Nova` : 'Reaches its tools through Nova';
  if (assistant.links.length > 0) return `Connected in ${count(assistant.links.length, 'project folder')}`;
  if (assistant.connectedElsewhere) return 'Connected to another workspace';
  const offered = importableFor(assistant).length;
  if (offered > 0) return `Has ${count(offered, 'server')} of its own to bring in`;
  return 'Not connected';
}

interface RepairProps {
  assistant: Assistant;
  link: Link;
  onChooseGrant: () => void;
}

function RepairButtons({ assistant, link, onChooseGrant }: RepairProps): ReactNode {
  const target = targetOf(assistant, link);
  const connect = useAction((call) =>
    call('assistants.connect', target).then(() =>
      toast(`${assistant.name} is set up again. ${assistant.restartHint}`),
    ),
  );
  const disconnect = useAction(async (call) => {
    await confirmOrThrow({
      title: `Disconnect ${assistant.name}?`,
      body: [disconnectEffect(assistant)],
      confirm: 'Disconnect and restore',
      destructive: true,
    });
    await call('assistants.disconnect', target);
  });
  return (
    <>
      <Button kind="quiet" busy={disconnect.busy} onClick={() => disconnect.run()}>
        Disconnect and restore…
      </Button>
      <Button busy={connect.busy} onClick={link.needsGrant ? onChooseGrant : () => connect.run()}>
        {link.needsGrant ? 'Connect again…' : 'Connect again'}
      </Button>
    </>
  );
}

function FoundRow({
  assistant,
  onConnect,
}: {
  assistant: Assistant;
  onConnect: (mending?: Link) => void;
}): ReactNode {
  const { name } = assistant;
  const link = userLink(assistant);
  const onlyFolders = connectsOnlyFolders(assistant);
  const broken = assistant.links.find(({ problem }) => problem);
  return (
    <Row leading={<Avatar of={name} tone="neutral" />} title={name} detail={describe(assistant)}>
      {broken ? (
        <RepairButtons assistant={assistant} link={broken} onChooseGrant={() => onConnect(broken)} />
      ) : link ? (
        <Badge {...(link.confirmedAt ? CONNECTED : AWAITED)} />
      ) : (
        (!onlyFolders || assistant.supportsProjects) && (
          <Button
            kind={assistant.links.length > 0 ? undefined : 'primary'}
            aria-label={onlyFolders ? `Connect a folder for ${name}` : `Connect ${name}`}
            disabled={assistant.problem !== null}
            onClick={() => onConnect()}
          >
            {onlyFolders ? 'Connect a folder' : 'Connect'}
          </Button>
        )
      )}
    </Row>
  );
}

interface FoundProps {
  assistants: Assistant[];
  /** Stands above the list, unless that is left empty. */
  title?: string;
  /** Picks those that the screen shows elsewhere. */
  leavesOut?: (assistant: Assistant) => boolean;
}

export function FoundAssistants({ assistants, title, leavesOut }: FoundProps): ReactNode {
  const [target, setTarget] = useState<{ id: string; mending?: Link } | null>(null);
  const connecting = assistants.find(({ id }) => id === target?.id);
  const installed = assistants.filter((assistant) => assistant.installed || assistant.links.length > 0);
  const shown = installed.filter((assistant) => !leavesOut?.(assistant));
  const others = assistants.filter((assistant) => !installed.includes(assistant)).map(({ name }) => name);
  const list = (
    <>
      <Rows empty="None found. Install an assistant and start it once, or choose “Connect another way” under Assistants.">
        {shown.map((assistant) => (
          <FoundRow
            key={assistant.id}
            assistant={assistant}
            onConnect={(mending) => setTarget({ id: assistant.id, mending })}
          />
        ))}
      </Rows>
      {others.length > 0 && (
        <details className="hint">
          <summary>
            Nova looks for {count(others.length, installed.length > 0 ? 'other assistant' : 'assistant')}
          </summary>
          <p>
            {others.toSorted((one, other) => one.localeCompare(other)).join(', ')}. One shows here once Nova
            finds its settings.
          </p>
        </details>
      )}
    </>
  );
  return (
    <>
      {(shown.length > 0 || installed.length === 0) &&
        (title ? <Section title={title}>{list}</Section> : list)}
      {connecting && (
        <ConnectDialog assistant={connecting} mending={target?.mending} onClose={() => setTarget(null)} />
      )}
    </>
  );
}
