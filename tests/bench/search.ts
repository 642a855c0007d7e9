// Measures ranking and speed: node tests/bench/search.ts FOLDER [--queries FILE_NAME] [--copies 10,30]
// Each subfolder of FOLDER holds a catalog.json and its labelled queries, one JSON object a line.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { SearchDocument } from '../../electron/search/documents.ts';
import { OperationSearch } from '../../electron/search/operation-search.ts';

interface Server {
  server: string;
  description?: string;
  tools: Omit<SearchDocument, 'permissions'>[];
}

interface Query {
  query: string;
  relevant: { server: string; tool: string }[];
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    queries: { type: 'string', default: 'queries.dev.jsonl' },
    copies: { type: 'string', default: '10' },
  },
});
const [folder] = positionals;
if (!folder) throw new Error('Name the folder that holds the data sets.');

const rows: Record<string, object> = {};
for (const set of readdirSync(folder).filter((name) => existsSync(join(folder, name, 'catalog.json')))) {
  const servers: Server[] = JSON.parse(readFileSync(join(folder, set, 'catalog.json'), 'utf8'));
  const lines = readFileSync(join(folder, set, values.queries), 'utf8').trim();
  const queries: Query[] = lines.split('\n').map((line) => JSON.parse(line));
  rows[set] = await measure(servers, queries, 1);
  for (const copies of values.copies.split(','))
    rows[`${set} x${copies}`] = await measure(servers, queries, Number(copies));
}
console.table(rows);

async function measure(servers: Server[], queries: Query[], copies: number) {
  const search = new OperationSearch();
  const indexing = await index(search, servers, copies);
  const { ranks, times, empty } = await ask(search, queries);
  const percent = (count: number) => round((100 * count) / queries.length);
  const hits = (k: number) => percent(ranks.filter((rank) => rank >= 0 && rank < k).length);
  return {
    operations: copies * servers.flatMap((server) => server.tools).length,
    // Copies of one tool crowd each other out, so only the speed of a multiplied catalogue means anything.
    ...(copies === 1 && { 'hit@1 %': hits(1), 'hit@5 %': hits(5), 'empty %': percent(empty) }),
    'p50 ms': percentile(times, 0.5),
    'p95 ms': percentile(times, 0.95),
    ...indexing,
  };
}

async function index(search: OperationSearch, servers: Server[], copies: number) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const start = performance.now();
  for (let copy = 0; copy < copies; copy++) {
    for (const { server, description, tools } of servers) {
      search.update({
        id: `${copy}/${server}`,
        workspaceId: 'bench',
        name: server,
        about: description ?? '',
        revision: '1',
        documents: () => tools.map((tool) => ({ ...tool, permissions: [`${server}.${tool.name}`] })),
      });
    }
  }
  // The first search builds the index. The monitor sees a pause only on the timer tick after it.
  await search.find('bench', 'first search', { limit: 10, allows: () => true });
  const seconds = (performance.now() - start) / 1000;
  await sleep(5);
  delay.disable();
  return { 'index s': round(seconds), 'longest pause ms': round(delay.max / 1e6) };
}

async function ask(search: OperationSearch, queries: Query[]) {
  const ranks: number[] = [];
  const times: number[] = [];
  let empty = 0;
  for (const { query, relevant } of queries) {
    const start = performance.now();
    const found = await search.find('bench', query, { limit: 10, allows: () => true });
    times.push(performance.now() - start);
    if (found.length === 0) empty++;
    ranks.push(
      found.findIndex(({ sourceId, name }) =>
        relevant.some(({ server, tool }) => sourceId === `0/${server}` && name === tool),
      ),
    );
  }
  return { ranks, times, empty };
}

function percentile(times: number[], share: number) {
  return round(times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? NaN);
}

function round(value: number) {
  return Math.round(value * 10) / 10;
}
