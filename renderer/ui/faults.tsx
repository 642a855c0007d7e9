import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import type { FieldFault } from '../../shared/plain-words.ts';
import { Visible } from './visible.tsx';

const FAULT = 'fault';
export const FILL_IN = 'Fill this in.';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLFieldSetElement;

/** The browser's own messages follow the system's language, and speak of formats and steps. */
function describeInvalid(control: Control): string {
  const { validity } = control;
  const { type, min, max, step, title } = control as HTMLInputElement;
  const limit = (text: string): string => (type === 'number' ? Number(text).toLocaleString('en') : text);
  if (validity.customError) return control.validationMessage;
  if (validity.badInput) return type === 'number' ? 'Enter a number.' : `Enter a whole ${type}.`;
  if (validity.valueMissing) return FILL_IN;
  if (validity.typeMismatch && type === 'url')
    return 'Enter a full address, such as https://example.com/path.';
  if (validity.rangeUnderflow) return `Enter ${limit(min)} or ${type === 'number' ? 'more' : 'later'}.`;
  if (validity.rangeOverflow) return `Enter ${limit(max)} or ${type === 'number' ? 'less' : 'earlier'}.`;
  if (validity.stepMismatch && step === '1') return 'Enter a whole number.';
  return title || 'Nova cannot use this as it is written.';
}

function reveal(control: Control): void {
  for (let fold = control.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
    fold.open = true;
  const first = control.querySelector<HTMLElement>('input, select, textarea, button') ?? control;
  first.focus({ preventScroll: true });
  control.scrollIntoView({ block: 'center' });
}

/** Shows a fault at the field or group whose `name` is closest to its path. False if the form has none. */
export function showFault(form: HTMLFormElement, { field, message, beside }: FieldFault): boolean {
  // A group comes before its members, so the last match is the closest.
  const control = [...form.querySelectorAll<Control>('[data-shows-faults][name]')].findLast(({ name }) =>
    name.split(' ').some((each) => `${field}.`.startsWith(`${each}.`)),
  );
  const detail = control instanceof HTMLFieldSetElement ? message : beside;
  control?.dispatchEvent(new CustomEvent(FAULT, { detail }));
  return control !== undefined;
}

interface Fault {
  message: string;
  /** Only a form's first fault takes the focus. */
  isFirst: boolean;
}

/**
 * What is wrong with a control, as the browser or `showFault` reports it, until it is edited or its form is
 * sent again. A `problem` keeps the form from being sent.
 */
export function useFault(id: string, problem = ''): string | undefined {
  const [fault, setFault] = useState<Fault | null>(null);
  const control = useControl(id);
  useEffect(() => {
    const element = control.current;
    if (!element) return undefined;
    const listening = new AbortController();
    const { signal } = listening;
    const onInvalid = (event: Event): void => {
      event.preventDefault();
      const first = element.form?.querySelector(':invalid:not(fieldset)');
      setFault({ message: describeInvalid(element), isFirst: first === element });
    };
    const onFault = (event: Event): void =>
      setFault({ message: (event as CustomEvent<string>).detail, isFirst: true });
    // On the document, so that React has read the new value before this draws the control again.
    const clear = ({ type, target }: Event): void => {
      if (type === 'submit' ? target === element.form : element.contains(target as Node)) setFault(null);
    };
    element.addEventListener('invalid', onInvalid, { signal });
    element.addEventListener(FAULT, onFault, { signal });
    const edit = element instanceof HTMLSelectElement ? 'change' : 'input';
    for (const type of [edit, 'submit']) document.addEventListener(type, clear, { signal });
    return () => listening.abort();
  }, [control]);
  useEffect(() => {
    control.current?.setCustomValidity(problem);
    return () => setFault((shown) => (shown?.message === problem ? null : shown));
  }, [control, problem]);
  useEffect(() => {
    if (fault?.isFirst && control.current) reveal(control.current);
  }, [control, fault]);
  return fault?.message;
}

function useControl(id: string): RefObject<Control | null> {
  const control = useRef<Control>(null);
  useEffect(() => {
    control.current = document.getElementById(id) as Control | null;
  }, [id]);
  return control;
}

export function FaultText({ id, message }: { id: string; message: string | undefined }): ReactNode {
  return (
    message && (
      <p className="fault" id={id} role="alert">
        <Visible text={message} shape="block" />
      </p>
    )
  );
}
