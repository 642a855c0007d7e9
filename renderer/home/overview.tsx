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
import { moment, tally } from '../ui/words.ts';
import '../activity/activity.css';

/** For this long after a return, the overview is about the time away. Later it is about the day. */
const RECENT_RETURN_MS = 4 * HOUR;
const ROWS_SHOWN = 10;

function accountOf({ changed, failed, refused, waiting, reads }: ActivitySummary['counts']): string {
  const parts = tally([
    [waiting, 'waiting', 'waiting'],
    [failed, 'went wrong', 'went wrong'],
    [changed - failed, 'change'],
    [refused, 'refused', 'refused'],
    [reads, 'read'],
  ]);
  return parts.join(' · ') || 'Nothing has happened';
}

function sectionOf({ outcome }: ActivityRow): 'failed' | 'changed' {
  return outcome === 'ok' || outcome === 'running' ? 'changed' : 'failed';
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
  const shown = rows.slice(0, ROWS_SHOWN);
  const more = total > shown.length && (
    <Button onClick={() => go({ screen: 'activity' })}>
      {(total - shown.length).toLocaleString()} more in Activity
    </Button>
  );
  return (
    <Section title={title} action={more}>
      <Rows>
        {shown.map((row) => (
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
  const { failed = [], changed = [] } = Object.groupBy(summary.changed, sectionOf);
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
          hint={`${isAboutAbsence ? `Since ${moment(since)}: ` : ''}${accountOf(counts)}`}
          action={toggle}
        />
      )}
      <Waiting onOpen={onOpen} isAlone={!hasNews && !absence} />
      <Calls title="Went wrong" rows={failed} total={counts.failed} onOpen={setCallId} />
      <Calls title="Changed" rows={changed} total={counts.changed - counts.failed} onOpen={setCallId} />
      <Calls title="Refused" rows={summary.refused} total={counts.refused} onOpen={setCallId} />
      {callId && <CallDialog id={callId} onClose={() => setCallId(undefined)} />}
    </>
  );
}
