import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { HEADER_NAME } from '../../../shared/http.ts';
import { IconButton } from '../../ui/button.tsx';
import { Check, TextField } from '../../ui/fields.tsx';
import { secrecyOf, type Setting } from './setting.ts';
import { StoredSecret } from './stored-secret.tsx';
import './setting-list.css';

interface SettingListProps {
  title: string;
  /** The route's field that it fills. */
  name: string;
  /** The name of one entry, as in "Add a header". */
  one: string;
  /** The program, where the settings are its arguments, which have no names. */
  command?: string;
  value: Setting[];
  onChange: (settings: Setting[]) => void;
}

function nameProblem(field: string, settings: Setting[], index: number): string | undefined {
  const names = settings.map(({ name }) => (field === 'headers' ? name.toLowerCase() : name).trim());
  const name = names[index] ?? '';
  if (!name) return 'Give it a name, or remove it.';
  if (names.indexOf(name) < index) return 'One above has the same name.';
  if (field === 'env' && name.includes('=')) return 'Put only the name here, and the value beside it.';
  if (field === 'headers' && !HEADER_NAME.test(name))
    return 'A header’s name has no spaces or colon, as in X-Api-Key.';
  return undefined;
}

/** Arguments, variables or headers, any of which can be kept as a secret. */
export function SettingList({
  title,
  name: field,
  one,
  command,
  value: settings,
  onChange,
}: SettingListProps): ReactNode {
  const secrecy = secrecyOf(settings, command);
  const newValue = command === undefined ? 'New value' : 'The whole new argument, with any --flag= in it';
  const noun = one.replace(/^an? /, '');
  return (
    <fieldset className="stack tight">
      <legend className={settings.length > 0 ? 'label' : 'screen-reader-only'}>{title}</legend>
      {settings.map((setting, index) => {
        const edit = (patch: Partial<Setting>): void =>
          onChange(settings.with(index, { ...setting, ...patch }));
        const which = `${noun} ${index + 1}`;
        const path = `${field}.${command === undefined ? setting.name.trim() : index}`;
        return (
          <div key={index} className="cluster setting">
            {command === undefined && (
              <TextField
                bare
                required
                className="code"
                label={`Name of ${which}`}
                placeholder="Name"
                problem={nameProblem(field, settings, index)}
                value={setting.name}
                onChange={(name) => edit({ name })}
              />
            )}
            {setting.secretId ? (
              <StoredSecret
                id={setting.secretId}
                onReplace={() => edit({ secretId: undefined, placeholder: newValue })}
              />
            ) : (
              <TextField
                bare
                className="code"
                label={`Value of ${which}`}
                name={path}
                // Its “Replace” had the focus, and is gone.
                autoFocus={setting.replaces !== undefined}
                type={secrecy[index]?.hidden ? 'password' : 'text'}
                placeholder={setting.placeholder || 'Value'}
                required={Boolean(setting.placeholder) && !setting.optional}
                value={setting.value}
                onChange={(value) => edit({ value })}
              />
            )}
            <Check
              label="Secret"
              aria-label={`Secret ${which}`}
              disabled={Boolean(setting.secretId)}
              checked={secrecy[index]?.secret === true}
              onChange={(credential) => edit({ credential })}
            />
            <IconButton
              label={`Remove ${which}`}
              icon={X}
              onClick={() => onChange(settings.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <button type="button" className="link" onClick={() => onChange([...settings, { name: '', value: '' }])}>
        Add {one}
      </button>
    </fieldset>
  );
}
