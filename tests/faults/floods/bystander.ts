// A second assistant that keeps calling a sound server. It has a thread of its own, so a busy test does not delay it.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { createClient } from '../../../shared/client/client.ts';

const client = createClient(workerData);
const report = { answered: 0, failures: [] as string[], longestWaitMs: 0 };
const call = () => client.operations.call({ id: 'mcp__calm__echo' });
export type BystanderReport = typeof report;

await call();
parentPort!.postMessage('ready');
const stop = new AbortController();
parentPort!.once('message', () => stop.abort());
do {
  const startedAt = performance.now();
  await call().then(
    () => report.answered++,
    (error) => report.failures.push(String(error)),
  );
  report.longestWaitMs = Math.max(report.longestWaitMs, performance.now() - startedAt);
  await sleep(20);
} while (!stop.signal.aborted);
parentPort!.postMessage(report);
