import type { ReactNode } from 'react';
import type { Warning } from '../../shared/contract/previews.ts';
import { Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { warningKinds } from './wording.ts';

/** One callout for each kind, the gravest first. */
export function Warnings({ warnings }: { warnings: Warning[] }): ReactNode {
  return Object.entries(warningKinds).map(([code, { label, tone }]) => {
    const texts = [...new Set(warnings.filter((warning) => warning.code === code).map(({ text }) => text))];
    return (
      texts.length > 0 && (
        <Callout key={code} tone={tone} title={`${label}.`}>
          <Visible text={texts.join(' ')} />
        </Callout>
      )
    );
  });
}
