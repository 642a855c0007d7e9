import type { ReactNode } from 'react';
import type { ActivityBucket, ActivityFilter } from '../../shared/contract/activity.ts';
import { useRoute } from '../data/queries.ts';
import { Status } from '../ui/marks.tsx';
import { count, moment } from '../ui/words.ts';
import type { Period } from './periods.ts';
import { tallyOf } from './wording.ts';

function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

function Bar({ bucket, peak }: { bucket: ActivityBucket; peak: number }): ReactNode {
  const parts = tallyOf([bucket]).filter(({ calls }) => calls > 0);
  return (
    <div
      className="bar"
      title={[
        moment(bucket.start),
        ...parts.map(({ label, calls }) => `${label}: ${calls.toLocaleString()}`),
      ].join('\n')}
    >
      {parts.map(({ label, tone, calls }) => (
        <span key={label} data-tone={tone} style={{ height: `${(calls / peak) * 100}%` }} />
      ))}
    </div>
  );
}

export function Chart({
  filter,
  since,
  period: { bucketMs, buckets: usual, isToday },
}: {
  filter: ActivityFilter;
  since: string;
  period: Period;
}): ReactNode {
  // The day on which the clocks go back has 25 hours.
  const buckets = isToday ? Math.max(usual, Math.ceil((Date.now() - Date.parse(since)) / bucketMs)) : usual;
  const bars = useRoute('activity.chart', { ...filter, since, bucketMs, buckets })?.buckets ?? [];
  const heights = bars.map(({ counts }) => sum(Object.values(counts)));
  const peak = Math.max(1, ...heights);
  return (
    <figure className="card chart">
      <figcaption className="cluster wrap">
        <strong className="grow">{count(sum(heights), 'call')}</strong>
        {tallyOf(bars)
          .filter(({ calls }) => calls > 0)
          .map(({ label, tone, calls }) => (
            <Status key={label} tone={tone} label={`${label} ${calls.toLocaleString()}`} />
          ))}
      </figcaption>
      <div className="bars" role="img" aria-label={`Calls by outcome since ${moment(since)}`}>
        {bars.map((bucket) => (
          <Bar key={bucket.start} bucket={bucket} peak={peak} />
        ))}
      </div>
      <div className="cluster hint" aria-hidden>
        <span className="grow">{isToday ? 'Midnight' : moment(since)}</span>
        {isToday ? 'Midnight' : 'Now'}
      </div>
    </figure>
  );
}
