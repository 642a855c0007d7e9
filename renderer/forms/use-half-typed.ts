import { useEffect, useRef, useState, type RefObject } from 'react';

interface HalfTyped {
  halfTyped: boolean;
  /** For the form element. */
  props: { ref: RefObject<HTMLFormElement | null>; onKeyUp: () => void };
}

/** Whether a field holds part of a date or a number. The browser reports no value and no change for that. */
export function useHalfTyped(): HalfTyped {
  const ref = useRef<HTMLFormElement>(null);
  const [halfTyped, setHalfTyped] = useState(false);
  const look = (): void =>
    setHalfTyped(
      [...(ref.current?.querySelectorAll('input') ?? [])].some(({ validity }) => validity.badInput),
    );
  // The field may have gone, or been drawn afresh.
  useEffect(look);
  return { halfTyped, props: { ref, onKeyUp: look } };
}
