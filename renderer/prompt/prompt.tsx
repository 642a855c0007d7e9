import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import type { ApprovalOutline } from '../../shared/contract/approvals.ts';
import { request } from '../data/bridge.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Problem } from '../ui/marks.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { Decision, type Notes } from './decision.tsx';
import { LastRunNote, LastRunPage, useLastRun } from './last-run.tsx';
import { useInbox, useWholeRequest } from './use-inbox.ts';
import './prompt.css';

const dismiss = (): void => void request('dismissPrompt');

const NO_NOTES: Notes = { reason: null, rule: null };

function holdsWork({ reason, rule }: Notes): boolean {
  return Boolean(reason?.trim()) || rule !== null;
}

function Request({
  outline,
  ...rest
}: { outline: ApprovalOutline } & Omit<ComponentProps<typeof Decision>, 'approval' | 'edits'>): ReactNode {
  const approval = useWholeRequest(outline);
  if (!(approval instanceof Error))
    return approval && <Decision approval={approval} edits={outline.edits} {...rest} />;
  return (
    <main className="prompt done stack padded">
      <h1>This request cannot be shown</h1>
      <Problem error={approval} />
      <div className="cluster">{rest.children}</div>
    </main>
  );
}

export function Prompt(): ReactNode {
  const inbox = useInbox();
  const { run, approve } = useLastRun(inbox);
  const [chosenId, setChosenId] = useState<string>();
  const [notesById, setNotesById] = useState<Record<string, Notes>>({});
  const notesOn = ({ id }: ApprovalOutline): Notes => notesById[id] ?? NO_NOTES;
  useUnsavedMark(inbox?.map(notesOn).some(holdsWork) ? 'edits' : false);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      // A key held down since the last request must not answer this one.
      if (event.repeat && event.target instanceof HTMLButtonElement && event.key !== 'Tab')
        event.preventDefault();
      if (event.key === 'Escape' && !event.isComposing) dismiss();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  if (!inbox) return null;
  const index = Math.max(
    0,
    inbox.findIndex(({ id }) => id === chosenId),
  );
  const approval = inbox[index];
  if (!approval && run) return <LastRunPage run={run} onClose={dismiss} />;
  if (!approval)
    return (
      <main className="prompt done">
        <h1>Nothing is waiting</h1>
      </main>
    );

  const step = (by: number): void => setChosenId(inbox.at((index + by) % inbox.length)?.id);
  return (
    <>
      {run && <LastRunNote run={run} />}
      <Request
        onApprove={approve}
        key={approval.id}
        outline={approval}
        notes={notesOn(approval)}
        onNotes={(notes) => setNotesById({ ...notesById, [approval.id]: notes })}
      >
        {inbox.length > 1 && (
          <nav className="cluster pager" aria-label="Waiting requests">
            <IconButton
              label="Previous request"
              icon={ChevronLeft}
              data-repeatable
              onClick={() => step(-1)}
            />
            {index + 1} of {inbox.length}
            <IconButton label="Next request" icon={ChevronRight} data-repeatable onClick={() => step(1)} />
          </nav>
        )}
        <Button kind="quiet" title="Keep it waiting in Nova (Esc)" onClick={dismiss}>
          Later
        </Button>
      </Request>
    </>
  );
}
