import { setTimeout as sleep } from 'node:timers/promises';
import type { NovaClient } from '../../shared/client/client.ts';
import type { Api } from '../../shared/contract/apis.ts';
import { NovaError } from '../../shared/errors.ts';

const CHECK_EVERY_MS = 100;

/** Waits for an API's document to be read, so that a command can say how that went. */
export async function whenRead(nova: NovaClient, api: Api): Promise<Api> {
  if (api.status !== 'processing' || api.jobId === null) return api;
  let job = await nova.jobs.get({ id: api.jobId });
  while (job.status === 'running') {
    await sleep(CHECK_EVERY_MS);
    job = await nova.jobs.get({ id: job.id });
  }
  if (!job.error) return nova.apis.get({ id: api.id });
  throw new NovaError(
    'document_not_processed',
    `${api.name} is saved, but its document could not be read. ${String(job.error.message)}`,
  );
}
