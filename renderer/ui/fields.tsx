import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { FaultText, FILL_IN, useFault } from './faults.tsx';

interface Named {
  label: string;
  hint?: ReactNode;
  /** Keeps the label for screen readers only. */
  bare?: boolean;
  /** The route's field that it fills, such as `auth.name`, so that an error about it shows here. Spaces separate several. */
  name?: string;
  /** What is wrong with the value. It keeps the form from being sent, and is shown then. */
  problem?: string;
}

type Controlled<Tag extends 'input' | 'select' | 'textarea', Value> = Named &
  Omit<ComponentProps<Tag>, 'value' | 'onChange'> & { value: Value; onChange: (value: Value) => void };

interface Wiring {
  id: string;
  name: string | undefined;
  'data-shows-faults': true;
  'aria-label'?: string;
  'aria-invalid'?: boolean;
  'aria-describedby': string | undefined;
}

/** Ties a control to its hint and its fault, and draws those two. */
function useNotes({ hint, bare, name, problem }: Named): { wiring: Wiring; notes: ReactNode } {
  const id = useId();
  const fault = useFault(id, problem);
  const hasHint = Boolean(hint) && !bare;
  const describedBy = [fault && `${id}-fault`, hasHint && `${id}-hint`].filter(Boolean).join(' ');
  return {
    wiring: {
      id,
      name,
      'data-shows-faults': true,
      'aria-describedby': describedBy || undefined,
      ...(fault && { 'aria-invalid': true }),
    },
    notes: (
      <>
        <FaultText id={`${id}-fault`} message={fault} />
        {hasHint && (
          <p className="hint" id={`${id}-hint`}>
            {hint}
          </p>
        )}
      </>
    ),
  };
}

function Field({ children, ...named }: Named & { children: (wiring: Wiring) => ReactNode }): ReactNode {
  const { wiring, notes } = useNotes(named);
  if (named.bare) {
    return (
      <>
        {children({ ...wiring, 'aria-label': named.label })}
        {notes}
      </>
    );
  }
  return (
    <div className="field">
      <label className="label" htmlFor={wiring.id}>
        {named.label}
      </label>
      {children(wiring)}
      {notes}
    </div>
  );
}

/** Several controls under one label. It shows an error about its `name` that none of them has a closer name for. */
export function FieldGroup({
  children,
  ...named
}: Omit<Named, 'bare' | 'problem'> & { children: ReactNode }): ReactNode {
  const { wiring, notes } = useNotes(named);
  return (
    <fieldset className="stack tight" {...wiring} aria-invalid={undefined}>
      <legend className="label">{named.label}</legend>
      {notes}
      {children}
    </fieldset>
  );
}

function textControl<Props extends Named & { className?: string; onChange: (text: string) => void }>({
  label: _label,
  hint: _hint,
  bare: _bare,
  problem: _problem,
  className = '',
  onChange,
  ...rest
}: Props): object {
  return {
    className: `input ${className}`,
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
    ...rest,
  };
}

/** The browser takes spaces for an answer. */
function problemOf({
  required,
  type,
  value,
  problem,
}: Pick<Controlled<'input', string>, 'required' | 'type' | 'value' | 'problem'>): string | undefined {
  return required && type !== 'password' && /^\s+$/.test(value) ? FILL_IN : problem;
}

export function TextField(props: Controlled<'input', string>): ReactNode {
  return (
    <Field {...props} problem={problemOf(props)}>
      {(wiring) => <input {...wiring} {...textControl(props)} />}
    </Field>
  );
}

export function TextArea(props: Controlled<'textarea', string>): ReactNode {
  return (
    <Field {...props} problem={problemOf(props)}>
      {(wiring) => <textarea rows={3} {...wiring} {...textControl(props)} />}
    </Field>
  );
}

/** An empty field is null. The stored value is the shown value times `unit`: 1000 shows milliseconds as seconds. */
export function NumberField({
  value,
  onChange,
  unit = 1,
  ...rest
}: Omit<Controlled<'input', number | null>, 'type'> & { unit?: number }): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <TextField
      type="number"
      step="any"
      min={0}
      value={typed ?? (value === null ? '' : String(value / unit))}
      // What cannot be saved stays, so that the form is not sent with an earlier number in its place.
      onBlur={({ target }) => target.validity.valid && setTyped(null)}
      onChange={(text) => {
        setTyped(text);
        if (text !== '') onChange(unit === 1 ? Number(text) : Math.round(Number(text) * unit));
        else if (!rest.required) onChange(null);
      }}
      {...rest}
    />
  );
}

export type Options<Value> = readonly (readonly [value: Value, label: string])[];

export function Select<const Value>({
  label,
  hint,
  bare,
  name,
  problem,
  value,
  onChange,
  options,
  className = '',
  ...rest
}: Controlled<'select', Value> & { options: Options<Value> }): ReactNode {
  return (
    <Field {...{ label, hint, bare, name, problem }}>
      {(wiring) => (
        <select
          className={`input ${className}`}
          value={options.findIndex(([option]) => option === value)}
          onChange={(event) => {
            const chosen = options[event.target.selectedIndex];
            if (chosen) onChange(chosen[0]);
          }}
          {...wiring}
          {...rest}
        >
          {options.map(([, text], index) => (
            <option key={index} value={index}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface CheckProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: ReactNode;
  hint?: ReactNode;
  onChange: (checked: boolean) => void;
}

/** A checkbox, or with `type="radio"` a radio button. */
export function Check({ label, hint, onChange, ...rest }: CheckProps): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      <span className="grow">
        {label}
        {hint && <span className="hint">{hint}</span>}
      </span>
    </label>
  );
}
