import { useState, type ReactNode } from 'react';
import type { Consent } from '../../shared/contract/consents.ts';
import type { Workspace } from '../../shared/contract/workspaces.ts';
import { CONNECT } from '../../shared/permissions.ts';
import { describePermission } from '../assistants/grants.ts';
import { useAction } from '../data/actions.ts';
import { useSourceTitles } from '../data/lists.ts';
import { PlaceContext, usePlace } from '../data/place.ts';
import { toggled } from '../ui/arrays.ts';
import { Button } from '../ui/button.tsx';
import { Check, Select, TextField } from '../ui/fields.tsx';
import { Problem } from '../ui/marks.tsx';
import { Modal } from '../ui/modal.tsx';
import { toast } from '../ui/overlays.tsx';
import { hasUnsaved } from '../ui/unsaved.ts';
import { useSettled } from '../ui/use-settled.ts';
import { Visible } from '../ui/visible.tsx';

function Permission({ scope }: { scope: string }): ReactNode {
  return <Visible text={describePermission(scope, useSourceTitles())} />;
}

/** The OAuth consent: an assistant that signs in asks for access, or for more permissions than it has. */
export function ConsentDialog({
  consent,
  workspaces,
}: {
  consent: Consent;
  workspaces: Workspace[];
}): ReactNode {
  const { id, amends } = consent;
  const place = usePlace();
  const settled = useSettled();
  const held = amends?.permissions ?? [];
  const offered = consent.scopes.filter((scope) => scope !== CONNECT && !held.includes(scope));
  const asked = [...offered, ...consent.declined];
  const [name, setName] = useState(amends?.name ?? consent.clientName.slice(0, 100));
  const [workspaceId, setWorkspaceId] = useState(amends?.workspaceId ?? place.workspaceId);
  const [granted, setGranted] = useState(offered);
  const deny = useAction((call) => call('consents.deny', { id }));
  const allow = useAction(async (call) => {
    const permissions = [...new Set([CONNECT, ...held, ...granted])];
    const { connectionId } = await call('consents.approve', { id, name, permissions }, workspaceId);
    // Going there would close whatever this dialog has opened over.
    if (hasUnsaved()) toast(`${name} is connected.`);
    else place.go({ screen: 'assistants', workspaceId, id: connectionId });
  }, 'inline');
  const busy = allow.busy || deny.busy;
  return (
    <Modal
      title={
        <>
          “<Visible text={amends?.name ?? consent.clientName} />”{' '}
          {amends ? 'is signing in again' : 'wants to connect'}
        </>
      }
      lead="Any program can claim a name. Allow this only if you just started it yourself, and your browser shows the same code."
      locked={busy}
      // An Esc that comes at once was meant for whatever this has opened over.
      onClose={() => settled && !busy && deny.run()}
      footer={
        <>
          <Problem error={allow.error} />
          <Button disabled={!settled || allow.busy} busy={deny.busy} onClick={() => deny.run()}>
            Deny
          </Button>
          <Button
            kind="primary"
            disabled={!settled || deny.busy}
            busy={allow.busy}
            onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && allow.run()}
          >
            Allow
          </Button>
        </>
      }
    >
      <p className="match-code" tabIndex={-1}>
        <span className="screen-reader-only">Code: </span>
        {consent.matchCode}
      </p>
      {!amends && (
        <div className="columns">
          <TextField label="Name" required maxLength={100} value={name} onChange={setName} />
          <Select
            label="Workspace"
            value={workspaceId}
            options={workspaces.map((each) => [each.id, each.name])}
            onChange={setWorkspaceId}
          />
        </div>
      )}
      <fieldset>
        <legend className="label">{amends ? 'It may also' : 'It may'}</legend>
        {/* Its sources are those of the workspace that it will join. */}
        <PlaceContext value={{ ...place, workspaceId }}>
          {asked.map((scope) => (
            <Check
              key={scope}
              label={<Permission scope={scope} />}
              hint={consent.declined.includes(scope) && 'You said no to this before.'}
              checked={granted.includes(scope)}
              onChange={(on) => setGranted(toggled(granted, scope, on))}
            />
          ))}
        </PlaceContext>
        {asked.length === 0 && (
          <p className="soft">
            {amends ? 'Nothing more than before.' : 'Use nothing yet. You can choose tools afterwards.'}
          </p>
        )}
      </fieldset>
      <p className="hint">
        Its sign-in goes back to{' '}
        <code>
          <Visible text={consent.redirectUri} />
        </code>
      </p>
    </Modal>
  );
}
