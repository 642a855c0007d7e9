import { Clock, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Assistant } from '../../shared/contract/assistants.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import { useAction } from '../data/actions.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { Tabs } from '../ui/choices.tsx';
import { Screen } from '../ui/layout.tsx';
import { Status } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { ConnectionAccess } from './connection-access.tsx';
import { ConnectionSettings } from './connection-settings.tsx';
import { linkOf } from './links.ts';
import { PermissionTree } from './permission-tree.tsx';
import { statusOf } from './status.ts';
import { ToolLimits } from './tool-limits.tsx';

export function ConnectionScreen({
  connection,
  found,
}: {
  connection: Connection;
  found: Assistant[];
}): ReactNode {
  const { id, paused } = connection;
  const { go } = usePlace();
  const link = linkOf(connection, found);
  const pause = useAction((call) => call('connections.update', { id, paused: !paused }));
  return (
    <Screen
      back={{ label: 'Assistants', go: () => go({ screen: 'assistants' }) }}
      title={<Visible text={connection.name} />}
      lead={<Status {...statusOf(connection, link)} />}
      actions={
        <>
          <Button icon={Clock} onClick={() => go({ screen: 'hours', id })}>
            Hours
          </Button>
          <Button icon={paused ? Play : Pause} onClick={() => pause.run()}>
            {paused ? 'Resume' : 'Pause'}
          </Button>
        </>
      }
    >
      <Tabs
        label="Assistant"
        panels={{
          Permissions: (
            <div className="sections">
              <PermissionTree connection={connection} />
              <ToolLimits connection={connection} />
            </div>
          ),
          Settings: (
            <div className="sections">
              <ConnectionSettings connection={connection} link={link} />
              <ConnectionAccess connection={connection} link={link} />
            </div>
          ),
        }}
      />
    </Screen>
  );
}
