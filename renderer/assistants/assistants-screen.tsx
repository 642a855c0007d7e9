import { Bot, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Assistant } from '../../shared/contract/assistants.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import { useSourceTitles, useAssistantConnections } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useList } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Row, Rows, Screen } from '../ui/layout.tsx';
import { Avatar, Status } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { Bypassing } from './bypassing.tsx';
import { ConnectionScreen } from './connection-screen.tsx';
import { FoundAssistants } from './found-assistants.tsx';
import { summarizeGrant } from './grants.ts';
import { ManualDialog } from './manual-dialog.tsx';
import { isSetUp, linkOf } from './links.ts';
import { statusOf } from './status.ts';
import './assistants.css';

function ConnectionRow({ connection, found }: { connection: Connection; found: Assistant[] }): ReactNode {
  const { id, name, permissions, askBeforeWrites } = connection;
  const { go } = usePlace();
  const link = linkOf(connection, found);
  const details = [
    summarizeGrant(permissions, useSourceTitles()),
    !askBeforeWrites && '“Ask before changes” is off',
    link && !link.problem && !connection.lastSeenAt && link.assistant.restartHint,
  ];
  return (
    <Row
      leading={<Avatar of={name} />}
      title={<Visible text={name} />}
      detail={<Visible text={details.filter(Boolean).join(' · ')} />}
      onOpen={() => go({ screen: 'assistants', id })}
    >
      <Status {...statusOf(connection, link)} />
    </Row>
  );
}

export function AssistantsScreen(): ReactNode {
  const { id } = usePlace();
  const connections = useAssistantConnections();
  const found = useList('assistants.list');
  const [adding, setAdding] = useState(false);
  if (!connections) return null;
  const open = connections.find((connection) => connection.id === id);
  if (open) return <ConnectionScreen connection={open} found={found ?? []} />;
  return (
    <Screen
      title="Assistants"
      lead="Who may use your sources, and how much."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Connect another way
        </Button>
      }
    >
      <div className="sections">
        {connections.length === 0 && (
          <Empty icon={Bot} title="No assistant is connected">
            A connected assistant reaches all its tools through Nova and never sees your credentials. Each has
            its own permissions, hours and history.
          </Empty>
        )}
        <Rows>
          {connections.map((connection) => (
            <ConnectionRow key={connection.id} connection={connection} found={found ?? []} />
          ))}
        </Rows>
        {found && (
          <>
            <FoundAssistants title="On this computer" assistants={found} leavesOut={isSetUp} />
            <Bypassing assistants={found} />
          </>
        )}
      </div>
      {adding && <ManualDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}
