import { useRef, useState, type SyntheticEvent } from 'react';
import { toggled } from '../ui/arrays.ts';

const FEW_WORDS_CHARS = 40;

interface Edited {
  edited: boolean;
  /** Whether the edited fields hold more than a few words, which would be work to type again. */
  holdsWriting: () => boolean;
  /** For the form element. */
  handlers: Record<'onFocus' | 'onChange', (event: SyntheticEvent) => void>;
  reset: () => void;
}

/** Whether any field of a form differs from what it held at first. Searching and switching views do not count. */
export function useEdited(): Edited {
  const firstValues = useRef(new WeakMap<EventTarget, string>());
  const [differing, setDiffering] = useState<EventTarget[]>([]);
  const onFocus = ({ target }: SyntheticEvent): void => {
    if (!firstValues.current.has(target)) firstValues.current.set(target, (target as HTMLInputElement).value);
  };
  const onChange = ({ target }: SyntheticEvent): void => {
    const { type, value, ariaHidden } = target as HTMLInputElement;
    if (type === 'search' || (type === 'radio' && ariaHidden)) return;
    const differs = type === 'radio' || value !== firstValues.current.get(target);
    setDiffering((before) =>
      toggled(before, target, type === 'checkbox' ? !before.includes(target) : differs),
    );
  };
  return {
    edited: differing.length > 0,
    holdsWriting: () =>
      differing.map((field) => (field as HTMLInputElement).value).join('').length > FEW_WORDS_CHARS,
    handlers: { onFocus, onChange },
    reset: () => {
      firstValues.current = new WeakMap();
      setDiffering([]);
    },
  };
}
