// Measures labels and the memory of records: node tests/bench/previews.ts [FOLDER] [--misses]
// Each .jsonl file in FOLDER holds runs, `{run, steps}`. A step with `expect` is a write, whose labels are scored.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Preview } from '../../shared/contract/previews.ts';
import { startTestNova } from '../support/nova.ts';
import { startToolServer, type TestTool } from '../support/tool-server.ts';
import { median, millisecondsOf } from './gateway/measures.ts';

interface Step {
  tool: string;
  readOnly: boolean;
  arguments: Record<string, unknown>;
  result?: string;
  expect?: { argument: string; mentionsAny: string[] }[];
}

const RECORDS = 100_000;
const PER_PAGE = 1000;
const MB = 1e6;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { misses: { type: 'boolean' } },
});

async function start(tools: TestTool[], storeResults = true) {
  const [nova, upstream] = await Promise.all([startTestNova(), startToolServer({ tools })]);
  const [workspace] = (await nova.admin.workspaces.list()).data;
  await nova.admin.workspaces.update({ id: workspace!.id, storeResults });
  const { token } = await nova.addConnection({ approvalWaitMs: 0, callsPerMinute: null });
  const call = (id: string, args: object) =>
    nova.clientFor(token).operations.call({ id, arguments: { ...args } });
  return {
    nova,
    url: upstream.url,
    call,
    /** Makes a write, and denies it once its preview has been read. */
    async previewOf(id: string, args: object): Promise<Preview> {
      const { detail } = await call(id, args).then(
        () => Promise.reject(new Error(`${id} was not held.`)),
        (refusal) => refusal,
      );
      return (await nova.admin.approvals.deny({ id: detail.approval_id })).preview;
    },
    close: () => Promise.all([nova.close(), upstream.close()]),
  };
}

async function score(file: string) {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const runs = lines.map((line): Step[] => JSON.parse(line).steps);
  let answer = '';
  const tools = new Map(
    runs.flat().map(({ tool: name, readOnly }) => [name, { name, readOnly, run: () => answer }]),
  );
  const { nova, url, call, previewOf, close } = await start([...tools.values()]);
  const count = { right: 0, other: 0, none: 0, unknown: 0 };
  for (const steps of runs) {
    // A new source has an empty memory.
    const { id } = await nova.addServer('shop', url);
    for (const { tool, arguments: args, result = '', expect } of steps) {
      answer = result;
      if (!expect) await call(`mcp__shop__${tool}`, args);
      const preview = expect && (await previewOf(`mcp__shop__${tool}`, args));
      count.unknown += preview?.warnings.filter(({ code }) => code === 'unknown_id').length ?? 0;
      for (const { argument, mentionsAny } of expect ?? []) {
        const text = preview!.labels.find((label) => label.argument === argument)?.text;
        const isRight = mentionsAny.some((words) => text?.includes(words));
        count[isRight ? 'right' : text === undefined ? 'none' : 'other']++;
        if (!isRight && values.misses) console.log(tool, argument, text, mentionsAny);
      }
    }
    await nova.admin.toolServers.delete({ id });
  }
  await close();
  const ids = count.right + count.other + count.none;
  console.log(
    `${file}: ${count.right} of ${ids} ids named rightly (${((100 * count.right) / ids).toFixed(1)}%), ${count.other} with other words, ${count.none} with no label, ${count.unknown} called unknown`,
  );
}

async function scale(storeResults: boolean) {
  const customer = (n: number) => ({
    id: `cus_${n}`,
    name: `Customer ${n} Ltd`,
    city: 'Northgate',
    status: 'active',
    balance: n % 5000,
  });
  const page = ({ page }: { page: number }) =>
    JSON.stringify(Array.from({ length: PER_PAGE }, (_, index) => customer(page * PER_PAGE + index)));
  const tools = [{ name: 'list_customers', readOnly: true, run: page }, { name: 'update_customer' }];
  const { nova, url, call, previewOf, close } = await start(tools, storeResults);
  await nova.addServer('crm', url, { resultCapBytes: MB });
  const learningMs = await millisecondsOf(async () => {
    for (let at = 0; at < RECORDS / PER_PAGE; at++) await call('mcp__crm__list_customers', { page: at });
    await previewOf('mcp__crm__update_customer', { customer_id: 'cus_0' });
  });
  const times: number[] = [];
  let named = 0;
  for (let n = 0; n < RECORDS; n += 500) {
    const args = { customer_id: `cus_${n}`, status: 'closed' };
    times.push(
      await millisecondsOf(async () => {
        const { subject } = await previewOf('mcp__crm__update_customer', args);
        named += Number(subject.startsWith(`Customer ${n} Ltd`));
      }),
    );
  }
  const { remembered, workspaces } = nova.gateway.store;
  const { bytes } = remembered
    .in(workspaces.all()[0]!.id)
    .database.sql<{ bytes: number }>("SELECT sum(pgsize) AS bytes FROM dbstat WHERE name LIKE 'sightings%'")
    .get()!;
  await close();
  console.log(
    `${RECORDS.toLocaleString('en')} records ${storeResults ? 'on the disk' : 'in memory'}: read and learned in ${(learningMs / 1000).toFixed(1)} s, ${(bytes / MB).toFixed(1)} MB; ` +
      `${named} of ${times.length} named; a held call and its denial take ${median(times).toFixed(1)} ms, at most ${Math.max(...times).toFixed(1)} ms`,
  );
}

const [folder] = positionals;
if (folder && statSync(folder).isDirectory())
  for (const name of readdirSync(folder).filter((it) => it.endsWith('.jsonl')))
    await score(join(folder, name));
else console.log('Name a folder of runs to score labels too.');
await scale(true);
await scale(false);
