import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Secret } from '../../shared/contract/secrets.ts';
import type { Overview } from '../../shared/contract/settings.ts';
import { useList, useRoute } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { TextArea, TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { takenName } from '../forms/taken-name.ts';
import { Row } from '../ui/layout.tsx';
import { Avatar, Badge } from '../ui/marks.tsx';
import { listed, moment } from '../ui/words.ts';
import { Collection } from './collection.tsx';
import { DeleteButton } from './row-actions.tsx';

const protections: Record<Overview['secretProtection'], string> = {
  keychain: 'Encrypted under a key that your system’s keychain holds.',
  'master-key': 'Encrypted under NOVA_MASTER_KEY.',
  'key-file': 'Encrypted under a key file, since this computer has no keychain.',
  none: 'Stored encrypted.',
};

function SecretDialog({ secret, onClose }: { secret?: Secret; onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [value, setValue] = useState('');
  const secrets = useList('secrets.list');
  return (
    <FormDialog
      title={secret ? `Replace ${secret.name}` : 'New secret'}
      lead={secret && 'The new value is used from the next request. The old one cannot be recovered.'}
      submit="Save"
      onSubmit={(call) =>
        secret ? call('secrets.rotate', { id: secret.id, value }) : call('secrets.create', { name, value })
      }
      onClose={onClose}
    >
      {!secret && (
        <TextField
          label="Name"
          name="name"
          required
          maxLength={100}
          problem={takenName(name, secrets)}
          value={name}
          onChange={setName}
        />
      )}
      <TextArea
        label="Value"
        name="value"
        className="code masked"
        hint="It cannot be shown again."
        required
        value={value}
        onChange={setValue}
      />
    </FormDialog>
  );
}

export function Secrets(): ReactNode {
  const protection = useRoute('settings.overview', {})?.secretProtection ?? 'none';
  return (
    <Collection
      title="Secrets"
      noun="secret"
      hint={`${protections[protection]} No assistant, log or export sees a value.`}
      empty="None in this workspace. Tokens and keys land here when you add a source that needs one."
      items={useList('secrets.list')}
      row={(secret, edit) => (
        <Row
          leading={<Avatar of={KeyRound} tone="neutral" />}
          title={secret.name}
          detail={`${secret.usedBy.length > 0 ? `Used by ${listed(secret.usedBy)}` : 'Not in use'} · set ${moment(secret.rotatedAt ?? secret.createdAt)}`}
        >
          {secret.locked && <Badge label="Locked" tone="warn" />}
          <Button kind="quiet" onClick={edit}>
            Replace…
          </Button>
          {secret.usedBy.length === 0 && (
            <DeleteButton from="secrets" item={secret} consequence="Its value cannot be recovered." />
          )}
        </Row>
      )}
      dialog={(secret, onClose) => <SecretDialog secret={secret} onClose={onClose} />}
    />
  );
}
