import type { ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import { DraftForm, useDraft } from '../forms/draft.tsx';
import { promptsLostByConnection, warnOfLostPrompts } from '../policy/lost-prompts.ts';
import { Advanced } from '../ui/advanced.tsx';
import { Toggle } from '../ui/choices.tsx';
import { TextField } from '../ui/fields.tsx';
import { Facts } from '../ui/layout.tsx';
import { listed, moment } from '../ui/words.ts';
import { AdvancedFields, type Editable } from './advanced-fields.tsx';
import type { Link } from './links.ts';

export function ConnectionSettings({
  connection,
  link,
}: {
  connection: Connection;
  link: Link | undefined;
}): ReactNode {
  const draft = useDraft<Editable>(connection);
  return (
    <DraftForm
      draft={draft}
      onSave={async (call) => {
        await warnOfLostPrompts(promptsLostByConnection(connection, draft.value));
        await call('connections.update', { id: connection.id, ...draft.changes });
      }}
    >
      <div className="card padded stack">
        <TextField label="Name" required maxLength={100} {...draft.field('name')} />
        <Toggle
          label="Ask before changes"
          hint="Unless a tool or its source has a setting of its own."
          {...draft.flag('askBeforeWrites')}
        />
        <Advanced>
          <Facts
            facts={{
              Added: `${moment(connection.createdAt)}${connection.signedIn ? ', by signing in' : ''}`,
              'Last request': connection.lastSeenAt && moment(connection.lastSeenAt),
              'Settings file': link && <code>{link.configPath}</code>,
              'Project folder': link?.projectDir && <code>{link.projectDir}</code>,
              'Servers brought in': link && listed(link.importedServers),
            }}
          />
          <AdvancedFields connection={connection} draft={draft} />
        </Advanced>
      </div>
    </DraftForm>
  );
}
