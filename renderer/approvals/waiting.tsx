import { Inbox } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ApprovalOutline } from '../../shared/contract/approvals.ts';
import { useAction } from '../data/actions.ts';
import { useAssistantConnections } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useList } from '../data/queries.ts';
import { causeOf } from '../policy/causes.ts';
import { toggled } from '../ui/arrays.ts';
import { Button } from '../ui/button.tsx';
import { Check, TextField } from '../ui/fields.tsx';
import { Empty, Row, Rows, Section } from '../ui/layout.tsx';
import { Badge, Callout } from '../ui/marks.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { count, moment } from '../ui/words.ts';
import { rowOf } from './approval-dialog.tsx';
import { hasEdits, isTooLargeToList, WaitingRequest } from './waiting-request.tsx';
import { effectOf } from './wording.ts';
import './approvals.css';

type OpenProps = { onOpen: (id: string) => void };

function warningsAbout(chosen: ApprovalOutline[]): string[] {
  const destructive = chosen.filter((approval) => effectOf(approval) === 'destroys').length;
  const warned = chosen.filter(({ preview }) => preview.warnings.length > 0).length;
  const corrected = chosen.filter(hasEdits).length;
  const unlisted = chosen.filter(isTooLargeToList).length;
  return [
    ...(destructive > 0 ? [`${destructive} of them can delete or overwrite things.`] : []),
    ...(warned > 0 ? [`${warned} of them ${warned === 1 ? 'has a warning' : 'have warnings'}.`] : []),
    ...(corrected > 0 ? [`${corrected} of them would be sent without the changes that you began.`] : []),
    ...(unlisted > 0 ? [`The details of ${unlisted} of them are too large for this list.`] : []),
  ];
}

function Pending({ pending, onOpen }: { pending: ApprovalOutline[] } & OpenProps): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const [reason, setReason] = useState('');
  // Only what the person ticked is decided, never a request that arrived since.
  const chosen = pending.filter(({ id }) => ticked.includes(id));
  const decide = useAction(async (call, decision: 'approve' | 'deny') => {
    const warnings = warningsAbout(chosen);
    if (decision === 'approve' && warnings.length > 0) {
      await confirmOrThrow({
        title: `Approve ${count(chosen.length, 'request')}?`,
        body: warnings,
        confirm: 'Approve',
        destructive: true,
      });
    }
    const { data } = await call('approvals.decide', {
      run: decision === 'approve',
      ids: chosen.map(({ id }) => id),
      decision,
      reason: (decision === 'deny' && reason.trim()) || null,
    });
    if (decision === 'deny') setReason('');
    const left = data.filter(({ status }) => status === 'pending').length;
    if (left > 0)
      throw new Error(
        `${count(left, 'request')} could not be run as shown, and still ${left === 1 ? 'waits' : 'wait'}. Press Decide to look again.`,
      );
  });
  useUnsavedMark(chosen.length > 0 && reason.trim() !== '' && 'edits');
  const canSelect = pending.length > 1 || chosen.length > 0;
  return (
    <div className="stack">
      {canSelect && (
        <div className="cluster selection-bar">
          <Check
            label={chosen.length > 0 ? `${chosen.length} of ${pending.length} selected` : 'Select all'}
            checked={chosen.length === pending.length}
            onChange={(all) => setTicked(all ? pending.map(({ id }) => id) : [])}
          />
          {chosen.length > 0 && (
            <>
              <TextField
                bare
                className="grow"
                label="Reason for denying"
                placeholder="Reason, if you deny (optional)"
                maxLength={2000}
                value={reason}
                onChange={setReason}
              />
              <Button disabled={decide.busy} onClick={() => decide.run('deny')}>
                Deny {chosen.length}
              </Button>
              <Button kind="primary" busy={decide.busy} onClick={() => decide.run('approve')}>
                Approve {chosen.length}
              </Button>
            </>
          )}
        </div>
      )}
      <ul className="stack">
        {pending.map((approval) => (
          <WaitingRequest
            key={approval.id}
            approval={approval}
            ticked={canSelect ? ticked.includes(approval.id) : undefined}
            onTick={(on) => setTicked(toggled(ticked, approval.id, on))}
            onOpen={() => onOpen(approval.id)}
          />
        ))}
      </ul>
    </div>
  );
}

/** `isAlone` is true if nothing follows it, so that there is room to say what this list is for. */
export function Waiting({ onOpen, isAlone }: OpenProps & { isAlone: boolean }): ReactNode {
  const { workspaceId, go } = usePlace();
  const inbox = useList('approvals.inbox');
  const unsent = useList('approvals.history', { status: 'approved' });
  const connections = useAssistantConnections();
  const takeBack = useAction((call, id: string) => call('approvals.withdraw', { id }));
  const send = useAction(async (call, id: string) => onOpen((await call('approvals.run', { id })).id));
  if (!inbox || !unsent || !connections) return null;
  const byWorkspace = Map.groupBy(inbox, (approval) => approval.workspaceId);
  const pending = byWorkspace.get(workspaceId);
  byWorkspace.delete(workspaceId);
  return (
    <>
      {Array.from(byWorkspace, ([id, elsewhere]) => (
        <Callout
          key={id}
          tone="warn"
          icon={Inbox}
          action={<Button onClick={() => go({ screen: 'approvals', workspaceId: id })}>Switch</Button>}
        >
          {count(elsewhere.length, 'request is', 'requests are')} waiting in {elsewhere[0]?.workspaceName}.
        </Callout>
      ))}
      {pending ? (
        <Pending pending={pending} onOpen={onOpen} />
      ) : !isAlone ? (
        <p className="nothing-yet">Nothing is waiting for you.</p>
      ) : (
        <Empty
          icon={Inbox}
          title="Nothing is waiting"
          actions={
            connections.length === 0 && (
              <Button kind="primary" onClick={() => go({ screen: 'assistants' })}>
                Connect an assistant
              </Button>
            )
          }
        >
          When an assistant wants to change something, Nova holds the request and asks you in a small window.
          Whatever you leave for later waits here for 12 hours, and longer while you are away.
        </Empty>
      )}
      {unsent.length > 0 && (
        <Section
          title="Approved, not sent yet"
          hint="Each is sent when its assistant asks again, with no further prompt."
        >
          <Rows>
            {unsent.map((approval) => (
              <Row key={approval.id} {...rowOf(approval)} onOpen={() => onOpen(approval.id)}>
                {approval.notSentBecause && <Badge tone="warn" label={causeOf(approval.notSentBecause)} />}
                <Badge tone="accent" label={`Lapses at ${moment(approval.expiresAt)}`} />
                <Button onClick={() => takeBack.run(approval.id)}>Take back</Button>
                {!approval.cancelled && !approval.outcome && (
                  <Button onClick={() => send.run(approval.id)}>Send now</Button>
                )}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </>
  );
}
