import { useEffect, useState } from 'react';

type Ask<Value> = () => Promise<Value>;

/**
 * Asks whenever `ask` is another function, and gives the latest answer or error. For the prompt window, which starts
 * sooner without the main window's cache.
 */
export function useAnswer<Value>(
  ask: Ask<Value> | undefined,
  afterMs = 0,
): {
  answer?: Value | Error;
  isCurrent: boolean;
} {
  const [latest, setLatest] = useState<{ to: Ask<Value>; answer: Value | Error }>();
  useEffect(() => {
    let isWanted = true;
    const keep = (answer: Value | Error): void => {
      if (ask && isWanted) setLatest({ to: ask, answer });
    };
    const start = (): void => void ask?.().then(keep, keep);
    const timer = afterMs > 0 ? setTimeout(start, afterMs) : start();
    return () => {
      clearTimeout(timer ?? undefined);
      isWanted = false;
    };
  }, [ask, afterMs]);
  return latest ? { answer: latest.answer, isCurrent: latest.to === ask } : { isCurrent: false };
}
