import { useState, type ReactNode } from 'react';
import { PER_PROJECT } from '../../../shared/contract/tool-servers.ts';
import { freeDisplayName, freeSourceName } from '../../../shared/free-name.ts';
import { correctionsFor } from '../../../shared/servers/corrections.ts';
import { shorten } from '../../../shared/text.ts';
import { humanize, sourceTitle } from '../../../shared/titles.ts';
import type { Call } from '../../data/actions.ts';
import { useSources } from '../../data/lists.ts';
import { useDraft } from '../../forms/draft.tsx';
import { FormDialog } from '../../forms/form-dialog.tsx';
import { Button } from '../../ui/button.tsx';
import { Visible } from '../../ui/visible.tsx';
import { count } from '../../ui/words.ts';
import { apiFields, serverFields } from '../form/save-source.ts';
import { withSecrets } from '../form/saving-secrets.ts';
import { blankNotes, fullValue, secrecyOf } from '../form/setting.ts';
import { DisplayNameField, SourceFields } from '../form/source-fields.tsx';
import type { SourceForm } from '../form/source-form.ts';
import { WritesChoice, type Writes } from '../form/writes-choice.tsx';
import type { NewSource } from './new-source.ts';

interface FinishDialogProps {
  source: NewSource;
  /** Such as "2 of 3", when several servers were pasted. */
  position: string | null;
  onAdded: (id: string) => void;
  /** Goes on to the next of several. Closing leaves all that remain. */
  onSkip: (() => void) | undefined;
  onClose: () => void;
}

function describeApi({ outline, from }: NonNullable<NewSource['api']>): string {
  const usable = `${outline.title} has ${count(outline.operationCount, 'operation')}.`;
  if (outline.withheldCount === 0) return usable;
  const advice = 'document' in from ? ' If the document has several files, give its address instead.' : '';
  return `${usable} Nova cannot use ${outline.withheldCount.toLocaleString('en')} more.${advice}`;
}

const LONGEST_COMMAND = 200;

/** Whether `describeServer` shows all of the command, and leaves nothing in it to fill in or to check. */
function isCommandPlain({ command, args }: SourceForm): boolean {
  return (
    [command, ...args.map(fullValue)].join(' ').length < LONGEST_COMMAND &&
    !blankNotes(command).hint &&
    !args.some(({ blank }) => blank) &&
    !secrecyOf(args, command).some(({ hidden }) => hidden)
  );
}

/** Stays in view, so that nobody starts a program without having seen which. */
function describeServer({ transport, command, args, url }: SourceForm): string {
  if (transport !== 'stdio') return `Nova will connect to ${URL.parse(url)?.host ?? 'the address below'}.`;
  const secrecy = secrecyOf(args, command);
  const words = args.map((arg, at) => (secrecy[at]?.hidden ? '…' : fullValue(arg) || '…'));
  return `Nova will run this on your computer: ${shorten([command, ...words].join(' '), LONGEST_COMMAND)}`;
}

export function FinishDialog({
  source: { form, filter, api },
  position,
  onAdded,
  onSkip,
  onClose,
}: FinishDialogProps): ReactNode {
  const sources = useSources() ?? [];
  // Fixed at the start, since the list gains this very source while the dialog is still open.
  const [others] = useState(sources);
  const draft = useDraft({ ...form, name: freeSourceName(form.name, others) });
  const [writes, setWrites] = useState<Writes>('ask');
  const [typedTitle, setTypedTitle] = useState<string>();
  const isAsProposed = api && draft.value.name === form.name;
  const title =
    typedTitle ??
    freeDisplayName(isAsProposed ? api.outline.title : humanize(draft.value.name), others.map(sourceTitle));
  const choices = { writes, displayName: title.trim() || null };
  const add = async (call: Call): Promise<void> => {
    const { id } = await withSecrets<{ id: string }>(call, draft.value, async (storeSecret) =>
      api
        ? call('apis.register', { ...(await apiFields(draft.value, storeSecret)), ...api.from, ...choices })
        : call('toolServers.register', {
            ...filter,
            ...choices,
            ...(form.transport === 'stdio' && PER_PROJECT),
            ...correctionsFor([draft.value.command, ...draft.value.args.map(fullValue)]),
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
      lead={<Visible text={api ? describeApi(api) : describeServer(draft.value)} />}
      submit="Add source"
      cancel={position ? 'Cancel' : 'Back'}
      warning={
        onSkip && (
          <Button kind="quiet" onClick={onSkip}>
            Skip this one
          </Button>
        )
      }
      onSubmit={add}
      onClose={onClose}
    >
      <DisplayNameField others={others} value={title} onChange={setTypedTitle} />
      <WritesChoice value={writes} onChange={setWrites} />
      <SourceFields
        draft={draft}
        authSuggestions={api?.authSuggestions}
        foldsCommand={isCommandPlain(form)}
      />
    </FormDialog>
  );
}
