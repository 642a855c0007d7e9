import { useEffect, useRef, useState, type SubmitEvent } from 'react';
import { fieldFault } from '../../shared/plain-words.ts';
import { useAction, type Call } from '../data/actions.ts';
import { showFault } from '../ui/faults.tsx';

interface Submission {
  onSubmit: (event: SubmitEvent<HTMLFormElement>) => void;
  busy: boolean;
  /** The failure, unless a field is showing it. */
  error: Error | null;
  clearError: () => void;
}

type Work = (call: Call) => Promise<unknown>;

/** Sends a form once at a time, and takes a failure to the field that it is about. */
export function useSubmission(work: Work): Submission {
  const sent = useRef<{ form: HTMLFormElement; focused: Element | null }>(null);
  const [error, setError] = useState<Error | null>(null);
  const action = useAction((call) => work(call), 'inline');
  const { busy, error: failure } = action;
  useEffect(() => {
    if (busy || !sent.current) return;
    const { form, focused } = sent.current;
    // Locking the fields took the focus from them.
    if (document.activeElement === document.body && focused instanceof HTMLElement) focused.focus();
    const fault = failure && fieldFault(failure);
    setError(fault && showFault(form, fault) ? null : failure);
  }, [busy, failure]);
  return {
    onSubmit: (event) => {
      event.preventDefault();
      // React passes on the events of a dialog's form to a form around it.
      if (event.target !== event.currentTarget || busy) return;
      sent.current = { form: event.currentTarget, focused: document.activeElement };
      setError(null);
      action.run();
    },
    busy,
    error,
    clearError: () => setError(null),
  };
}
