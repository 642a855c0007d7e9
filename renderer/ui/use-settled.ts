import { useEffect, useState } from 'react';

const SETTLE_MS = 700;

/**
 * False for a moment after the component appears, or `shown` changes, so that it can ignore a click or key meant for
 * something else.
 */
export function useSettled(shown?: unknown): boolean {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const restart = (): void => {
      clearTimeout(timer);
      setSettled(false);
      if (!document.hidden) timer = setTimeout(() => setSettled(true), SETTLE_MS);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', restart);
    };
  }, [shown]);
  return settled;
}
