import { Bot, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAssistantConnections } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useList } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Row, Rows, Screen, Section } from '../ui/layout.tsx';
import { Avatar, Status } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { Bypassing } from './bypassing.tsx';
import { ConnectionScreen } from './connection-screen.tsx';
import { FoundAssistants } from './found-assistants.tsx';
import { summarizeGrant } from './grants.ts';
import { ManualDialog } from './manual-dialog.tsx';
import { statusOf } from './status.ts';
import './assistants.css';

export function AssistantsScreen(): ReactNode {
  const { id, go } = usePlace();
  const connections = useAssistantConnections();
  const found = useList('assistants.list');
  const [adding, setAdding] = useState(false);
  if (!connections) return null;
  const open = connections.find((connection) => connection.id === id);
  if (open) return <ConnectionScreen connection={open} found={found ?? []} />;
  const broken = new Set(
    found?.flatMap(({ links }) =>
      links.filter(({ problem }) => problem).map(({ connectionId }) => connectionId),
    ),
  );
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
            <Row
              key={connection.id}
              leading={<Avatar of={connection.name} />}
              title={<Visible text={connection.name} />}
              detail={`${summarizeGrant(connection.permissions)} · “Ask before changes” is ${connection.askBeforeWrites ? 'on' : 'off'}`}
              onOpen={() => go({ screen: 'assistants', id: connection.id })}
            >
              {broken.has(connection.id) ? (
                <Status label="Needs connecting again" tone="warn" />
              ) : (
                <Status {...statusOf(connection)} />
              )}
            </Row>
          ))}
        </Rows>
        {found && (
          <>
            <Section
              title="On this computer"
              hint="Nova adds itself to an assistant’s settings, after showing you the edit."
            >
              <FoundAssistants assistants={found} />
            </Section>
            <Bypassing assistants={found} />
          </>
        )}
      </div>
      {adding && <ManualDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}
