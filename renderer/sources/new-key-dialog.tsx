import { useState, type ReactNode } from 'react';
import { sourceTitle } from '../../shared/titles.ts';
import type { Source } from '../data/lists.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { TextField } from '../ui/fields.tsx';
import { toast } from '../ui/overlays.tsx';
import { problemWithKey } from './form/auth-fields.tsx';
import { saveSource } from './form/save-source.ts';
import { formOfSource } from './form/source-form.ts';

interface NewKeyProps {
  source: Source;
  /** What the source calls it, such as “token”. */
  noun: string;
  onClose: () => void;
}

export function NewKeyDialog({ source, noun, onClose }: NewKeyProps): ReactNode {
  const [value, setValue] = useState('');
  return (
    <FormDialog
      title={`Replace the ${noun} of ${sourceTitle(source)}`}
      submit="Replace"
      onClose={onClose}
      onSubmit={async (call) => {
        const form = formOfSource(source);
        await saveSource(call, source, { ...form, auth: { ...form.auth, secretId: undefined, value } });
        toast(`The new ${noun} is saved.`);
      }}
    >
      <TextField
        label={`New ${noun}`}
        type="password"
        required
        problem={problemWithKey(value)}
        value={value}
        onChange={setValue}
      />
    </FormDialog>
  );
}
