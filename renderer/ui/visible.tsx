import type { ReactNode } from 'react';
import { describeHidden, splitHidden, type Shape } from './hidden-characters.ts';

/** Text from an assistant or a source: hidden characters are named, and its direction cannot leak out. */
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
