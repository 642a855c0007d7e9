import type { ReactNode } from 'react';
import { describeHidden, splitHidden, type Shape } from './hidden-characters.ts';

/**
 * Shows text from an assistant or a source. Hidden characters become visible markers, and its writing
 * direction cannot affect the text around it.
 */
export function Visible({ text, shape = 'line' }: { text: string; shape?: Shape }): ReactNode {
  return (
    <bdi dir="ltr">
      {splitHidden(text, shape).map((piece, index) =>
        'text' in piece ? (
          piece.text
        ) : (
          <mark key={index} className="hidden-character" title="Invisible or direction-changing">
            {describeHidden(piece.hidden)}
          </mark>
        ),
      )}
    </bdi>
  );
}
