import { Check, ChevronsUpDown, Pencil, Plus, Trash2 } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import type { Workspace } from '../../shared/contract/workspaces.ts';
import { useAction } from '../data/actions.ts';
import { usePlace } from '../data/place.ts';
import { useList } from '../data/queries.ts';
import { TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { takenName } from '../forms/taken-name.ts';
import { Logo } from '../ui/logo.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';

function NameDialog({ workspace, onClose }: { workspace?: Workspace; onClose: () => void }): ReactNode {
  const { go } = usePlace();
  const [name, setName] = useState(workspace?.name ?? '');
  const others = useList('workspaces.list')?.filter(({ id }) => id !== workspace?.id);
  return (
    <FormDialog
      title={workspace ? 'Rename workspace' : 'New workspace'}
      lead="A workspace has its own sources, secrets, assistants and history. Nothing in one can see into another."
      submit={workspace ? 'Rename' : 'Create'}
      onClose={onClose}
      onSubmit={async (call) => {
        if (workspace) await call('workspaces.update', { id: workspace.id, name });
        else go({ screen: 'sources', workspaceId: (await call('workspaces.create', { name })).id });
      }}
    >
      <TextField
        label="Name"
        name="name"
        placeholder="Client A"
        required
        maxLength={100}
        problem={takenName(name, others)}
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}

export function WorkspaceMenu({
  workspaces,
  current,
}: {
  workspaces: Workspace[];
  current: Workspace;
}): ReactNode {
  const { screen, go } = usePlace();
  const [naming, setNaming] = useState<{ workspace?: Workspace } | null>(null);
  const remove = useAction(async (call) => {
    await confirmOrThrow({
      title: `Delete the workspace ${current.name}?`,
      body: [
        'Its sources, secrets, skills, prompts, webhooks, rules, assistants and whole history go with it. This cannot be undone.',
        'Assistants that Nova connected to it get their own settings back, with the servers that were brought in.',
      ],
      confirm: 'Delete workspace',
      destructive: true,
    });
    const other = workspaces.find(({ id }) => id !== current.id);
    await call('workspaces.delete', { id: current.id }, other?.id);
  });
  return (
    <>
      <Menu.Root modal={false}>
        <Menu.Trigger className="workspace cluster">
          <Logo />
          <span className="grow">
            <span className="hint">Workspace</span> <span className="row-title truncate">{current.name}</span>
          </span>
          <ChevronsUpDown className="soft" />
        </Menu.Trigger>
        <Menu.Content className="menu card" align="start" sideOffset={4}>
          <Menu.RadioGroup value={current.id} onValueChange={(workspaceId) => go({ screen, workspaceId })}>
            {workspaces.map(({ id, name }) => (
              <Menu.RadioItem key={id} value={id}>
                <span className="grow truncate">{name}</span>
                {id === current.id && <Check />}
              </Menu.RadioItem>
            ))}
          </Menu.RadioGroup>
          <Menu.Separator />
          <Menu.Item onSelect={() => setNaming({})}>
            <Plus /> New workspace…
          </Menu.Item>
          <Menu.Item onSelect={() => setNaming({ workspace: current })}>
            <Pencil /> Rename…
          </Menu.Item>
          {current.id !== workspaces[0]?.id && (
            <Menu.Item onSelect={() => remove.run()}>
              <Trash2 /> Delete…
            </Menu.Item>
          )}
        </Menu.Content>
      </Menu.Root>
      {naming && <NameDialog {...naming} onClose={() => setNaming(null)} />}
    </>
  );
}
