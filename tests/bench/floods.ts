/** How long a second assistant waits, and how much memory Nova takes, during each flood of the fault tests. */
import { MiB } from '../../shared/limits.ts';
import { floods } from '../faults/floods/all.ts';
import { withstand } from '../faults/floods/scene.ts';

const wanted = new RegExp(process.argv[2] ?? '');

for (const [name, flood] of floods.filter(([label]) => wanted.test(label))) {
  const { longestWaitMs, peakBytes } = await withstand(flood);
  console.log(
    `${name}: longest wait ${Math.round(longestWaitMs)} ms, peak ${Math.round(peakBytes / MiB)} MiB`,
  );
}
