import { useState, type ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import { permissionsFor, routeTable } from '../../shared/contract/routes.ts';
import { humanize } from '../../shared/titles.ts';
import { useList } from '../data/queries.ts';
import { toggled } from '../ui/arrays.ts';
import { Button } from '../ui/button.tsx';
import { useDraft } from '../forms/draft.tsx';
import { Check, TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { ShownOnce } from '../forms/shown-once.tsx';
import { Row } from '../ui/layout.tsx';
import { Badge, Callout } from '../ui/marks.tsx';
import { count, moment } from '../ui/words.ts';
import { Collection } from './collection.tsx';
import { DeleteButton, RotateButton } from './row-actions.tsx';
import './settings.css';

const offered = [...new Set([...routeTable.values()].flatMap(permissionsFor))];
const byResource = Map.groupBy(offered.toSorted(), (permission) =>
  permission.slice('nova/'.length, permission.indexOf(':')),
);

function isAdministrator(permissions: string[]): boolean {
  return permissions.includes('nova/tool-servers:write') || permissions.includes('nova/apis:write');
}

interface TokenDialogProps {
  token?: Connection;
  onCreated: (token: string) => void;
  onClose: () => void;
}

function TokenDialog({ token, onCreated, onClose }: TokenDialogProps): ReactNode {
  const { value, changes, unsaved, field, set } = useDraft<Pick<Connection, 'name' | 'permissions'>>(
    token ?? { name: '', permissions: [] },
  );
  const { permissions } = value;
  return (
    <FormDialog
      wide
      title={token ? 'Edit management token' : 'New management token'}
      lead="Keep it where no assistant can read it."
      submit={token ? 'Save' : 'Create token'}
      disabled={permissions.length === 0}
      unsaved={unsaved}
      warning={
        <>
          {isAdministrator(permissions) && (
            <Callout tone="danger" role="status" title="This is administrator access.">
              Whoever can write sources can start programs on this computer and use your secrets.
            </Callout>
          )}
          {permissions.includes('nova/approvals:write') && (
            <Callout tone="warn" role="status">
              It can approve requests in your place.
            </Callout>
          )}
        </>
      }
      onSubmit={async (call) => {
        if (token) await call('connections.update', { id: token.id, ...changes });
        else onCreated((await call('connections.create', value)).token);
      }}
      onClose={onClose}
    >
      <TextField label="Name" placeholder="Set-up script" required maxLength={100} {...field('name')} />
      <div className="cluster">
        <span className="label grow">What it may do</span>
        <Button
          onClick={() => set({ permissions: offered.filter((permission) => permission.endsWith(':read')) })}
        >
          Read everything
        </Button>
        <Button onClick={() => set({ permissions: offered })}>Full control</Button>
      </div>
      <div className="token-grid">
        {Array.from(byResource, ([resource, choices]) => (
          <fieldset key={resource} aria-label={humanize(resource)}>
            <span>{humanize(resource)}</span>
            {choices.map((permission) => (
              <Check
                key={permission}
                label={permission.endsWith(':read') ? 'Read' : 'Write'}
                checked={permissions.includes(permission)}
                onChange={(on) => set({ permissions: toggled(permissions, permission, on) })}
              />
            ))}
          </fieldset>
        ))}
      </div>
    </FormDialog>
  );
}

export function ManagementTokens(): ReactNode {
  const tokens = useList('connections.list')?.filter(({ manages }) => manages);
  const [shown, setShown] = useState<string | null>(null);
  return (
    <>
      <Collection
        title="Management tokens"
        noun="token"
        hint="For your scripts and the nova command. They manage Nova, and cannot use tools."
        empty="No tokens. Nova leaves none on disk, so that an assistant cannot approve its own requests."
        items={tokens}
        row={(token, edit) => (
          <Row
            title={token.name}
            detail={`${count(token.permissions.length, 'permission')} · ${token.lastSeenAt ? `last used ${moment(token.lastSeenAt)}` : 'never used'}`}
            onOpen={edit}
          >
            {isAdministrator(token.permissions) && <Badge label="Administrator access" tone="danger" />}
            <RotateButton from="connections" item={token} onRotated={setShown} />
            <DeleteButton
              from="connections"
              item={token}
              consequence="Scripts that use it stop working at once."
            />
          </Row>
        )}
        dialog={(token, onClose) => <TokenDialog token={token} onCreated={setShown} onClose={onClose} />}
      />
      {shown && (
        <ShownOnce
          title="Management token"
          lead="Send it to /v1 as a bearer token, or give it to the nova command in NOVA_TOKEN."
          label="Management token"
          text={shown}
          onClose={() => setShown(null)}
        />
      )}
    </>
  );
}
