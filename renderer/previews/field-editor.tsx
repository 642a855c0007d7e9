import { Pencil, Undo2 } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { localTime } from '../../shared/moments.ts';
import { shorten } from '../../shared/text.ts';
import { IconButton } from '../ui/button.tsx';
import { TextArea, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { Visible } from '../ui/visible.tsx';
import { asInstant } from './values.ts';

export type FieldValue = string | number | boolean;

const LONGEST_EDITABLE = 100_000;
const ONE_LINE_CHARS = 60;

export function isEditable(value: unknown): value is FieldValue {
  return typeof value === 'string'
    ? value.length <= LONGEST_EDITABLE
    : typeof value === 'number' || typeof value === 'boolean';
}

/** How one kind of value is typed. `read` gives undefined for a text that is no such value. */
function formOf(value: string | number): {
  type: string;
  text: string;
  read: (text: string) => FieldValue | undefined;
} {
  if (typeof value === 'number') {
    const read = (text: string): number | undefined =>
      text && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : undefined;
    return { type: 'number', text: String(value), read };
  }
  const instant = asInstant(value);
  if (instant) {
    const read = (text: string): string | undefined =>
      (new Date(text).toJSON() as string | null)?.replace('.000Z', 'Z');
    return {
      type: 'datetime-local',
      text: localTime(instant.toISOString()).slice(0, 16).replace(' ', 'T'),
      read,
    };
  }
  // A text area turns every line end into a line feed.
  const read = (text: string): string => (value.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  return {
    type: /[\r\n]/.test(value) || value.length > ONE_LINE_CHARS ? 'lines' : 'text',
    text: value.replaceAll('\r\n', '\n'),
    read,
  };
}

interface InputProps {
  name: string;
  value: string | number;
  /** With no value, the field stays as it was. */
  onDone: (value?: FieldValue) => void;
}

function Input({ name, value, onDone }: InputProps): ReactNode {
  const [form] = useState(() => formOf(value));
  const [text, setText] = useState(form.text);
  const typed = text === form.text ? value : form.read(text);
  const finish = (): void => {
    if (typed !== undefined) onDone(typed);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const isEnter = event.key === 'Enter' && (form.type !== 'lines' || event.ctrlKey || event.metaKey);
    if (event.nativeEvent.isComposing || (!isEnter && event.key !== 'Escape')) return;
    // Otherwise Esc would put the whole request away.
    event.preventDefault();
    event.stopPropagation();
    if (isEnter) finish();
    else onDone();
  };
  const common = {
    bare: true,
    autoFocus: true,
    label: name,
    value: text,
    onChange: setText,
    onKeyDown,
    onBlur: finish,
  };
  if (form.type === 'lines') return <TextArea {...common} rows={6} />;
  return (
    <TextField
      {...common}
      type={form.type}
      step="any"
      problem={typed === undefined ? 'Fill this in, or press Esc.' : undefined}
    />
  );
}

interface FieldEditorProps {
  name: string;
  value: FieldValue;
  /** What the assistant gave. */
  original: unknown;
  onChange: (value: FieldValue) => void;
  children: ReactNode;
}

/** Shows a value, and lets the person correct it in place. */
export function FieldEditor({ name, value, original, onChange, children }: FieldEditorProps): ReactNode {
  const [mode, setMode] = useState<'shown' | 'editing' | 'edited'>('shown');
  const label = revealed(shorten(name, 60));
  if (mode === 'editing' && typeof value !== 'boolean') {
    const onDone = (typed?: FieldValue): void => {
      setMode('edited');
      if (typed !== undefined && typed !== value) onChange(typed);
    };
    return <Input name={label} value={value} onDone={onDone} />;
  }
  const isChanged = value !== original && isEditable(original);
  return (
    <div className="editable" data-changed={isChanged}>
      <div className="grow">
        {children}
        {isChanged && (
          <p className="hint">
            You changed this from <Visible text={shorten(JSON.stringify(original), 80)} />
          </p>
        )}
      </div>
      {isChanged && (
        <IconButton label={`Put ${label} back`} icon={Undo2} onClick={() => onChange(original)} />
      )}
      <IconButton
        label={`Change ${label}`}
        icon={Pencil}
        // After Enter or Esc the focus would otherwise be nowhere.
        ref={(button) => {
          if (mode === 'edited' && document.activeElement === document.body) button?.focus();
        }}
        onClick={() => (typeof value === 'boolean' ? onChange(!value) : setMode('editing'))}
      />
    </div>
  );
}
