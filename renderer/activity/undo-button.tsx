import type { ReactNode } from 'react';
import type { ActivityRow } from '../../shared/contract/activity.ts';
import { useAction } from '../data/actions.ts';
import { usePatchItem } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { titleOf } from './wording.ts';

export function UndoButton({ row }: { row: ActivityRow }): ReactNode {
  const patchRow = usePatchItem('activity.list');
  const undo = useAction(async (call) => {
    await confirmOrThrow({
      title: `Undo “${titleOf(row)}”?`,
      body: [
        ...(row.subject === null ? [] : [row.subject]),
        'Nova puts back each file that this call changed, and removes each that it made. If one has changed since, Nova touches nothing.',
      ],
      confirm: 'Undo',
    });
    await call('activity.undo', { id: row.id });
    patchRow(row.id, { undo: 'done' });
    toast('Put back as it was before the call.');
  });
  if (row.undo !== 'available') return null;
  return (
    <Button busy={undo.busy} onClick={() => undo.run()}>
      Undo…
    </Button>
  );
}
