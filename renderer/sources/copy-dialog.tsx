import { useState, type ReactNode } from 'react';
import type { Workspace } from '../../shared/contract/workspaces.ts';
import { freeSourceName } from '../../shared/free-name.ts';
import { reachOfNewSource } from '../../shared/policy/reach.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { routesOf, useAssistantConnections, useSources, type Source } from '../data/lists.ts';
import { PlaceContext, usePlace } from '../data/place.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { describeReach } from '../policy/reach.ts';
import { Check, Select } from '../ui/fields.tsx';
import { Callout } from '../ui/marks.tsx';
import { toast } from '../ui/overlays.tsx';

interface CopyDialogProps {
  source: Source;
  /** The other workspaces. */
  workspaces: [Workspace, ...Workspace[]];
  onClose: () => void;
}

/** Rendered inside the chosen workspace, so the lists that it reads are that one's. */
function CopyForm({
  source,
  workspaces,
  onClose,
  target,
  onTarget,
}: CopyDialogProps & { target: Workspace; onTarget: (workspace: Workspace) => void }): ReactNode {
  const { go } = usePlace();
  const taken = useSources();
  const assistants = useAssistantConnections();
  const [withSecrets, setWithSecrets] = useState(false);
  const reach = assistants && reachOfNewSource(assistants);
  return (
    <FormDialog
      title={`Copy ${sourceTitle(source)} to another workspace`}
      lead={`The copy gets its ${source.object === 'api' ? 'document and ' : ''}settings.`}
      submit="Copy"
      disabled={!reach || !taken}
      onClose={onClose}
      onSubmit={async (call) => {
        const name = freeSourceName(source.name, taken ?? []);
        const request = { id: source.id, workspaceId: target.id, name, withSecrets };
        const { id } = await call(`${routesOf(source)}.copy`, request, source.workspaceId);
        go({ screen: 'sources', workspaceId: target.id, id });
        toast(`Copied. You are now in ${target.name}.`);
      }}
    >
      <Select
        label="Workspace"
        options={workspaces.map(({ id, name: label }) => [id, label] as const)}
        value={target.id}
        onChange={(id) => onTarget(workspaces.find((workspace) => workspace.id === id) ?? target)}
      />
      <Check
        label="Copy its secrets too"
        hint={`${
          withSecrets
            ? `Assistants in ${target.name} will act with the same keys, on the same account.`
            : 'Any keys stay here, and the copy asks for its own.'
        }${source.auth.type === 'oauth' ? ' Either way, you sign in again there.' : ''}`}
        checked={withSecrets}
        onChange={setWithSecrets}
      />
      {reach && (
        <Callout tone={reach.length > 0 ? 'accent' : 'neutral'} role="status">
          {reach.length > 0
            ? describeReach(reach, 'will be able to').join(' ')
            : `No assistant in ${target.name} can use it until you allow that.`}
        </Callout>
      )}
    </FormDialog>
  );
}

export function CopyDialog(props: CopyDialogProps): ReactNode {
  const place = usePlace();
  const [target, setTarget] = useState(props.workspaces[0]);
  return (
    <PlaceContext value={{ ...place, workspaceId: target.id }}>
      <CopyForm {...props} target={target} onTarget={setTarget} />
    </PlaceContext>
  );
}
