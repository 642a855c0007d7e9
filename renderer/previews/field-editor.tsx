import { Check, Pencil, Undo2, X } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { JsonObject } from '../../shared/json.ts';
import { pointerKeys, valueAt } from '../../shared/json-pointer.ts';
import { asInstant, localTime } from '../../shared/moments.ts';
import { shorten } from '../../shared/text.ts';
import { fieldName } from '../../shared/titles.ts';
import { IconButton } from '../ui/button.tsx';
import { Select, TextArea, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { bringIntoView } from '../ui/scrolling.ts';
import { Visible } from '../ui/visible.tsx';

export type FieldValue = string | number | boolean;

export interface Editing {
  /** The assistant's arguments. */
  original: JsonObject;
  /** The field that is open, or that was closed last. */
  field: { pointer: string; isOpen: boolean } | undefined;
  /** Empty unless the tool takes only certain values there. */
  choicesAt: (pointer: string) => FieldValue[];
  open: (pointer: string) => void;
  /** With no value, the field stays as it was. */
  close: (pointer: string, value?: FieldValue) => void;
}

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
      /^\s*-?\d*\.?\d+\s*$/.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
        ? Number(text)
        : undefined;
    // A number input would take `12,50` for 1250.
    return { type: 'text', text: String(value), read };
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
  choices: FieldValue[];
  onDone: (value?: FieldValue) => void;
}

/** Leaving it does not close it, since the page would then move under a click that is on its way. */
function Input({ name, value, choices, onDone }: InputProps): ReactNode {
  const [form] = useState(() => formOf(value));
  const [text, setText] = useState(form.text);
  const [chosen, setChosen] = useState<FieldValue>(value);
  const typed = choices.length > 0 ? chosen : text === form.text ? value : form.read(text);
  const isWrong = typed === undefined;
  const box = useRef<HTMLDivElement>(null);
  // Focus brings only the field into view, without the message and the buttons under it.
  useEffect(() => bringIntoView(box.current), [isWrong]);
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
  const common = { bare: true, autoFocus: true, label: name, onKeyDown };
  const asText = { ...common, value: text, onChange: setText };
  const options = [...new Set([...choices, value])].map((it) => [it, revealed(String(it))] as const);
  return (
    <div ref={box} className="stack tight">
      {choices.length > 0 ? (
        <Select {...common} value={chosen} options={options} onChange={setChosen} />
      ) : form.type === 'lines' ? (
        <TextArea {...asText} rows={6} />
      ) : (
        <TextField {...asText} type={form.type} />
      )}
      {isWrong && (
        <p className="hint" role="alert">
          {typeof value === 'number'
            ? 'Type a number without commas or symbols, such as 12.50.'
            : 'Fill in the date and the time.'}
        </p>
      )}
      <div className="cluster editor-actions">
        <IconButton label="Keep this value" icon={Check} disabled={isWrong} onClick={finish} />
        <IconButton label="Leave it as it was" icon={X} onClick={() => onDone()} />
      </div>
    </div>
  );
}

interface FieldEditorProps {
  pointer: string;
  value: FieldValue;
  editing: Editing;
  children: ReactNode;
}

/** Shows a value, and lets the person correct it in place. */
export function FieldEditor({ pointer, value, editing, children }: FieldEditorProps): ReactNode {
  const { field, open, close } = editing;
  const name = revealed(shorten(fieldName(pointer), 60));
  const isLatest = field?.pointer === pointer;
  if (isLatest && field.isOpen && typeof value !== 'boolean')
    return (
      <Input
        name={name}
        value={value}
        choices={editing.choicesAt(pointer)}
        onDone={(typed) => close(pointer, typed)}
      />
    );
  const original = valueAt(editing.original, pointerKeys(pointer) ?? []);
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
        <IconButton
          label={`Put ${name} back`}
          icon={Undo2}
          disabled={field?.isOpen}
          onClick={() => close(pointer, original)}
        />
      )}
      <IconButton
        label={`Change ${name}`}
        icon={Pencil}
        disabled={field?.isOpen}
        // After Enter or Esc the focus would otherwise be nowhere.
        ref={(button) => {
          if (isLatest && document.activeElement === document.body) button?.focus();
        }}
        onClick={() => (typeof value === 'boolean' ? close(pointer, !value) : open(pointer))}
      />
    </div>
  );
}
