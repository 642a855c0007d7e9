import type { ReactNode } from 'react';
import type { Warning } from '../../shared/contract/previews.ts';
import { Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { warningKinds } from './wording.ts';

const SHOWN_OF_A_KIND = 2;

/** One callout for each kind, the gravest first. */
export function Warnings({ warnings }: { warnings: Warning[] }): ReactNode {
  return Object.entries(warningKinds).map(([code, { label, tone }]) => {
    const texts = [...new Set(warnings.filter((warning) => warning.code === code).map(({ text }) => text))];
    return (
      texts.length > 0 && (
        <Callout key={code} tone={tone} title={`${label}.`}>
          <Visible text={texts.slice(0, SHOWN_OF_A_KIND).join(' ')} />
          {texts.length > SHOWN_OF_A_KIND && (
            <details>
              <summary>More of the same</summary>
              <Visible text={texts.slice(SHOWN_OF_A_KIND).join(' ')} />
            </details>
          )}
        </Callout>
      )
    );
  });
}
