import type { ReactNode } from 'react';
import { shorten } from '../../shared/text.ts';
import { Select, TextArea, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import type { ArgumentInput } from './argument-inputs.ts';

interface ArgumentFieldsProps {
  inputs: ArgumentInput[];
  typed: ReadonlyMap<string, string>;
  onChange: (key: string, text: string) => void;
}

function choiceLabel(choice: unknown): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return revealed(typeof choice === 'string' ? choice : JSON.stringify(choice));
}

export function ArgumentFields({ inputs, typed, onChange }: ArgumentFieldsProps): ReactNode {
  return inputs.map(({ key, kind, required, choices, children, ...words }) => {
    const field = {
      label: revealed(required ? words.label : `${words.label} (optional)`),
      hint: shorten(words.hint, 240),
      required,
      value: typed.get(key) ?? '',
      onChange: (text: string) => onChange(key, text),
    };
    switch (kind) {
      case 'group':
        return (
          <fieldset key={key}>
            <legend className="label">{field.label}</legend>
            <div className="stack nested">
              <ArgumentFields inputs={children} typed={typed} onChange={onChange} />
            </div>
          </fieldset>
        );
      case 'choice':
        return (
          <Select
            key={key}
            options={[
              ['', 'Not set'],
              ...choices.map((choice) => [JSON.stringify(choice), choiceLabel(choice)] as const),
            ]}
            {...field}
          />
        );
      case 'number':
        return <TextField key={key} type="number" step="any" {...field} />;
      case 'text':
        return <TextArea key={key} className="growing" {...field} />;
      default:
        return (
          <TextArea
            key={key}
            className="code"
            placeholder={kind === 'lines' ? 'One on each line' : 'JSON'}
            {...field}
          />
        );
    }
  });
}
