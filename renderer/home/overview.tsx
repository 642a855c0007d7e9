import { useState, type ReactNode } from 'react';
import type { ActivityRow, ActivitySummary } from '../../shared/contract/activity.ts';
import { HOUR } from '../../shared/limits.ts';
import { CallDialog } from '../activity/call-dialog.tsx';
import { CallRow } from '../activity/call-row.tsx';
import { periods, startOf } from '../activity/periods.ts';
import { Waiting } from '../approvals/waiting.tsx';
import { usePlace } from '../data/place.ts';
import { useRoute } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Rows, Section } from '../ui/layout.tsx';
import { count, moment } from '../ui/words.ts';
import '../activity/activity.css';

/** For this long after a return, the overview is about the time away. Later it is about the day. */
const RECENT_RETURN_MS = 4 * HOUR;
const ROWS_SHOWN = 10;

function tally({ changed, refused, waiting, reads }: ActivitySummary['counts']): string {
  return [
    `${waiting.toLocaleString()} waiting`,
    count(changed, 'change'),
    `${refused.toLocaleString()} refused`,
    count(reads, 'read'),
  ].join(' · ');
}

interface CallsProps {
  title: string;
  rows: ActivityRow[];
  total: number;
  onOpen: (id: string) => void;
}

function Calls({ title, rows, total, onOpen }: CallsProps): ReactNode {
  const { go } = usePlace();
  if (total === 0) return null;
  const more = total > ROWS_SHOWN && (
    <Button onClick={() => go({ screen: 'activity' })}>
      {(total - ROWS_SHOWN).toLocaleString()} more in Activity
    </Button>
  );
  return (
    <Section title={title} action={more}>
      <Rows>
        {rows.slice(0, ROWS_SHOWN).map((row) => (
          <li key={row.id}>
            <CallRow row={row} onOpen={onOpen} />
          </li>
        ))}
      </Rows>
    </Section>
  );
}

/** What the window opens on: what waits, and what was changed or refused while the person was not looking. */
export function Overview({ onOpen }: { onOpen: (approvalId: string) => void }): ReactNode {
  const [callId, setCallId] = useState<string>();
  const [wantsToday, setWantsToday] = useState(false);
  const overview = useRoute('settings.overview', {});
  const latest = overview?.absence;
  const absence =
    latest && (latest.until === null || Date.now() - Date.parse(latest.until) < RECENT_RETURN_MS)
      ? latest
      : undefined;
  const since = (!wantsToday && absence?.since) || startOf(periods.today, new Date());
  const summary = useRoute('activity.summary', overview && { since });
  if (!summary) return null;
  const { counts } = summary;
  const hasNews = counts.changed + counts.refused > 0;
  const isAboutAbsence = absence !== undefined && !wantsToday;
  const toggle = absence && (
    <Button onClick={() => setWantsToday(!wantsToday)}>
      {wantsToday ? 'Show the time away' : 'Show all of today'}
    </Button>
  );
  return (
    <>
      {(hasNews || absence) && (
        <Section
          title={isAboutAbsence ? 'While you were away' : 'Today'}
          hint={`${isAboutAbsence ? `Since ${moment(since)}: ` : ''}${tally(counts)}`}
          action={toggle}
        />
      )}
      <Waiting onOpen={onOpen} isAlone={!hasNews && !absence} />
      <Calls title="Changed" rows={summary.changed} total={counts.changed} onOpen={setCallId} />
      <Calls title="Refused" rows={summary.refused} total={counts.refused} onOpen={setCallId} />
      {callId && <CallDialog id={callId} onClose={() => setCallId(undefined)} />}
    </>
  );
}
