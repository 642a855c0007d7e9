import type { ReactNode } from 'react';
import { PER_PROJECT } from '../../../shared/contract/tool-servers.ts';
import type { Call } from '../../data/actions.ts';
import { useDraft } from '../../forms/draft.tsx';
import { FormDialog } from '../../forms/form-dialog.tsx';
import { Visible } from '../../ui/visible.tsx';
import { count } from '../../ui/words.ts';
import { SourceFields } from '../form/source-fields.tsx';
import { apiFields, serverFields } from '../form/save-source.ts';
import { withSecrets } from '../form/saving-secrets.ts';
import type { NewSource } from './new-source.ts';

interface FinishDialogProps {
  source: NewSource;
  /** Such as "2 of 3", when several servers were pasted. */
  position: string | null;
  onAdded: (id: string) => void;
  onClose: () => void;
}

export function FinishDialog({
  source: { form, filter, api },
  position,
  onAdded,
  onClose,
}: FinishDialogProps): ReactNode {
  const draft = useDraft(form);
  const add = async (call: Call): Promise<void> => {
    const { id } = await withSecrets<{ id: string }>(call, draft.value, async (storeSecret) =>
      api
        ? call('apis.register', { ...(await apiFields(draft.value, storeSecret)), ...api.from })
        : call('toolServers.register', {
            ...filter,
            ...(form.transport === 'stdio' && PER_PROJECT),
            ...(await serverFields(draft.value, storeSecret)),
          }),
    );
    onAdded(id);
  };
  return (
    <FormDialog
      wide
      staysOpen
      unsaved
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
      <SourceFields draft={draft} authSuggestions={api?.authSuggestions} />
    </FormDialog>
  );
}
