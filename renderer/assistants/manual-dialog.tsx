import { useState, type ReactNode } from 'react';
import { usePlace } from '../data/place.ts';
import { useDesktopInfo, useList, useRoute } from '../data/queries.ts';
import { Segmented } from '../ui/choices.tsx';
import { TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { ShownOnce } from '../forms/shown-once.tsx';
import { GrantChoice } from './grant-choice.tsx';
import { fullGrant } from './grants.ts';

const uses = {
  http: 'Add this to the assistant’s MCP settings.',
  bridge: 'For assistants that can only start a program. The bridge finds Nova by itself.',
  token: 'Send it as a bearer token, to /mcp or /v1/operations.',
};

export function SetupDialog({
  name,
  token,
  onClose,
}: {
  name: string;
  token: string;
  onClose: () => void;
}): ReactNode {
  const [way, setWay] = useState<keyof typeof uses>('http');
  const url = useRoute('settings.overview', {})?.url;
  const bridge = useDesktopInfo()?.bridge;
  const entry =
    way === 'http'
      ? { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } }
      : { ...bridge, env: { ...bridge?.env, NOVA_TOKEN: token } };
  return (
    <ShownOnce
      wide
      title={`Set up ${name}`}
      label="Configuration"
      text={way === 'token' ? token : JSON.stringify({ mcpServers: { nova: entry } }, null, 2)}
      onClose={onClose}
    >
      <Segmented
        label="How it connects"
        value={way}
        options={[
          ['http', 'HTTP'],
          ['bridge', 'Bridge (stdio)'],
          ['token', 'Token only'],
        ]}
        onChange={setWay}
      />
      <p className="soft">{uses[way]}</p>
    </ShownOnce>
  );
}

export function ManualDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [permissions, setPermissions] = useState(fullGrant);
  const [token, setToken] = useState<string>();
  const url = useRoute('settings.overview', {})?.url;
  // One in a client's workspace must not learn the other clients' names.
  const { workspaceId } = usePlace();
  const kind = useList('workspaces.list')?.[0]?.id === workspaceId ? 'person' : 'machine';
  if (token) return <SetupDialog name={name} token={token} onClose={onClose} />;
  return (
    <FormDialog
      staysOpen
      title="Connect any assistant"
      lead="Nova gives you a few lines to paste into its settings."
      submit="Create connection"
      onClose={onClose}
      onSubmit={async (call) =>
        setToken((await call('connections.create', { name, kind, permissions })).token)
      }
    >
      <TextField
        label="Name"
        name="name"
        hint="Prompts and history show this name."
        required
        maxLength={100}
        value={name}
        onChange={setName}
      />
      <GrantChoice value={permissions} onChange={setPermissions} />
      <p className="hint">
        An assistant that can sign in needs only the address <code>{url}/mcp</code>. Nova then asks you here.
      </p>
    </FormDialog>
  );
}
