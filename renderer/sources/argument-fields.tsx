import type { ReactNode } from 'react';
import { shorten } from '../../shared/text.ts';
import { FieldGroup, Select, TextArea, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { mustBeFilled, type ArgumentInput } from './argument-inputs.ts';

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
  return inputs.map((input) => {
    const { key, kind, choices, children, label, hint } = input;
    const required = mustBeFilled(input);
    const field = {
      name: input.field,
      label: revealed(required ? label : `${label} (optional)`),
      hint: shorten(hint, 240),
      required,
      value: typed.get(key) ?? '',
      onChange: (text: string) => onChange(key, text),
    };
    switch (kind) {
      case 'group':
        return (
          <FieldGroup key={key} label={field.label} name={field.name}>
            <div className="stack nested">
              <ArgumentFields inputs={children} typed={typed} onChange={onChange} />
            </div>
          </FieldGroup>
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
      case 'mixed':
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
