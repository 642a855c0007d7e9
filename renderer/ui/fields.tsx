import { useId, useState, type ComponentProps, type ReactNode } from 'react';

interface Named {
  label: string;
  hint?: ReactNode;
  /** Keeps the label for screen readers only. */
  bare?: boolean;
}

type Controlled<Tag extends 'input' | 'select' | 'textarea', Value> = Named &
  Omit<ComponentProps<Tag>, 'value' | 'onChange'> & { value: Value; onChange: (value: Value) => void };

interface Wiring {
  id?: string;
  'aria-label'?: string;
  'aria-describedby'?: string;
}

function Field({
  label,
  hint,
  bare,
  children,
}: Named & { children: (wiring: Wiring) => ReactNode }): ReactNode {
  const id = useId();
  if (bare) return children({ 'aria-label': label });
  return (
    <div className="field">
      <label className="label" htmlFor={id}>
        {label}
      </label>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

function textControl<Props extends Named & { className?: string; onChange: (text: string) => void }>({
  label: _label,
  hint: _hint,
  bare: _bare,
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

export function TextField(props: Controlled<'input', string>): ReactNode {
  return <Field {...props}>{(wiring) => <input {...wiring} {...textControl(props)} />}</Field>;
}

export function TextArea(props: Controlled<'textarea', string>): ReactNode {
  return <Field {...props}>{(wiring) => <textarea rows={3} {...wiring} {...textControl(props)} />}</Field>;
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
      onBlur={() => setTyped(null)}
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
  value,
  onChange,
  options,
  className = '',
  ...rest
}: Controlled<'select', Value> & { options: Options<Value> }): ReactNode {
  return (
    <Field {...{ label, hint, bare }}>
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
