import { useEffect, useRef } from 'react';
import type { Call } from '../data/actions.ts';
import { Declined } from '../ui/overlays.tsx';

/**
 * For looking something up. Once the person closes the dialog or turns to another `form`, a wrapped call
 * ends as declined, so that its late answer or failure does not land on what they are doing by then.
 */
export function useAbandoning(form: string): (call: Call) => Call {
  const abandon = useRef<(reason: Declined) => void>(undefined);
  useEffect(() => () => abandon.current?.(new Declined()), [form]);
  return (call) =>
    (...request) =>
      new Promise((resolve, reject) => {
        abandon.current = reject;
        call(...request).then(resolve, reject);
      });
}
