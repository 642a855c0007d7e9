import type { ReactNode } from 'react';
import type { Call } from '../../data/actions.ts';
import { useDraft } from '../../ui/draft.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Visible } from '../../ui/visible.tsx';
import { count } from '../../ui/words.ts';
import { ReachFields } from '../reach/reach-fields.tsx';
import { apiFields, serverFields, withSecrets } from '../reach/save-reach.ts';
import type { Start } from './starts.ts';

interface FinishDialogProps {
  start: Start;
  /** Such as "2 of 3", when several servers were pasted. */
  position: string | null;
  onAdded: (id: string) => void;
  onClose: () => void;
}

export function FinishDialog({
  start: { reach, filter, api },
  position,
  onAdded,
  onClose,
}: FinishDialogProps): ReactNode {
  const draft = useDraft(reach);
  const add = async (call: Call): Promise<void> => {
    const { id } = await withSecrets<{ id: string }>(call, draft.value.name, async (keep) =>
      api
        ? call('apis.register', { ...(await apiFields(draft.value, keep)), ...api.from })
        : call('toolServers.register', { ...filter, ...(await serverFields(draft.value, keep)) }),
    );
    onAdded(id);
  };
  return (
    <FormDialog
      wide
      staysOpen
      title={position ? `Check the details (${position})` : 'Check the details'}
      lead={
        api && (
          <>
            <Visible text={api.outline.title} /> has {count(api.outline.operationCount, 'operation')}.
          </>
        )
      }
      submit="Add source"
      cancel={position ? 'Skip' : 'Cancel'}
      onSubmit={add}
      onClose={onClose}
    >
      <ReachFields draft={draft} authSuggestions={api?.authSuggestions} />
    </FormDialog>
  );
}
