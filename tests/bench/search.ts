// Measures ranking and speed: node tests/bench/search.ts FOLDER [--queries FILE_NAME]
// Each subfolder of FOLDER holds a catalog.json and its labelled queries, one JSON object a line.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { OperationSearch, type SearchDocument } from '../../electron/gateway/search/operation-search.ts';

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
  options: { queries: { type: 'string', default: 'queries.dev.jsonl' } },
});
const [folder] = positionals;
if (!folder) throw new Error('Name the folder that holds the data sets.');

const rows: Record<string, object> = {};
for (const set of readdirSync(folder).filter((name) => existsSync(join(folder, name, 'catalog.json')))) {
  const servers: Server[] = JSON.parse(readFileSync(join(folder, set, 'catalog.json'), 'utf8'));
  const lines = readFileSync(join(folder, set, values.queries), 'utf8').trim();
  const queries: Query[] = lines.split('\n').map((line) => JSON.parse(line));
  rows[set] = await measure(servers, queries, 1);
  rows[`${set} x10`] = await measure(servers, queries, 10);
}
console.table(rows);

async function measure(servers: Server[], queries: Query[], copies: number) {
  const dataDir = mkdtempSync(join(tmpdir(), 'nova-bench-'));
  const search = new OperationSearch({ dataDir });
  try {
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
  } finally {
    await search.close();
    rmSync(dataDir, { recursive: true });
  }
}

async function index(search: OperationSearch, servers: Server[], copies: number) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const start = performance.now();
  for (let copy = 0; copy < copies; copy++) {
    for (const { server, description, tools } of servers) {
      await search.update({
        id: `${copy}/${server}`,
        workspaceId: 'bench',
        name: server,
        about: description ?? '',
        revision: '1',
        documents: () => tools.map((tool) => ({ ...tool, permissions: [`${server}.${tool.name}`] })),
      });
    }
  }
  delay.disable();
  return { 'index s': round((performance.now() - start) / 1000), 'longest pause ms': round(delay.max / 1e6) };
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
