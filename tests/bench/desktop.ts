// Nova's idle memory and the time to its prompt, against an empty Electron app. Linux only; needs dist/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensureDesktop, root } from '../../build/setup.js';
import { createClient } from '../../shared/client.ts';
import { addNotes, startNotes, WRITE } from '../support/desktop-scenes.ts';
import { DesktopSession } from '../support/desktop-session.ts';
import { ADMIN_KEY, electronPath } from '../support/electron.ts';
import { connectClient } from '../support/mcp-client.ts';

const ROUNDS = 3;
const WINDOWS_A_ROUND = 5;
const SETTLE_MS = 8000;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;

/** Proportional set size, of a process and all that descend from it. */
function megabytes(pid: number): number {
  const own = Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]) / 1024;
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.reduce((sum, child) => sum + megabytes(Number(child)), own);
}

/** Makes a started app ready, and answers with how to open and close its window. */
type Drive = (url: string) => Promise<{ open(): unknown; close(): Promise<unknown> }>;

async function measure(script: string, drive: Drive) {
  const session = await DesktopSession.start();
  try {
    const args = [join(import.meta.dirname, 'desktop/probed-app.js'), ...session.switches(), '--hidden'];
    const env = { MAIN_SCRIPT: script, NOVA_ADMIN_KEY: ADMIN_KEY };
    const app = session.spawn(electronPath, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
    const lines = createInterface(app.stdout!)[Symbol.asyncIterator]();
    const window = await drive((await lines.next()).value.split(' ').at(-1));
    await sleep(SETTLE_MS);
    const memory = megabytes(app.pid!);
    const paints: number[] = [];
    while (paints.length < WINDOWS_A_ROUND) {
      const start = Date.now();
      window.open();
      paints.push(Number((await lines.next()).value) - start);
      await window.close();
      await sleep(1000);
    }
    return { memory, firstPaint: paints[0]!, paint: median(paints.slice(1)) };
  } finally {
    await session.close();
  }
}

const driveEmpty: Drive = async (url) => ({ open: () => fetch(`${url}/open`), close: () => fetch(url) });

const driveNova: Drive = async (url) => {
  const admin = createClient({ url, token: ADMIN_KEY });
  const client = await connectClient(url, (await addNotes(admin, notes)).token, { era: '2026-07-28' });
  let held: Promise<unknown>;
  return {
    open: () => (held = client.callTool({ name: WRITE, arguments: { text: 'MARKER' } })),
    async close() {
      const { data } = await admin.approvals.list({ status: 'pending' });
      await admin.approvals.approve({ id: data[0]!.id });
      await held;
    },
  };
};

ensureDesktop();
const notes = await startNotes();
const rounds = [];
while (rounds.length < ROUNDS) {
  rounds.push({
    empty: await measure(join(import.meta.dirname, 'desktop/empty-app.js'), driveEmpty),
    nova: await measure(join(root, 'dist/main.js'), driveNova),
  });
}
await notes.close();

const rows = {
  memory: 'Idle in the tray, one server connected (MB, PSS)',
  firstPaint: 'Held call to painted prompt, first of a run (ms)',
  paint: 'Held call to painted prompt, later ones (ms)',
};
const table: Record<string, object> = {};
for (const [key, label] of Object.entries(rows) as [keyof typeof rows, string][]) {
  const nova = median(rounds.map((round) => round.nova[key]));
  const empty = median(rounds.map((round) => round.empty[key]));
  table[label] = {
    Nova: Math.round(nova),
    'Empty app': Math.round(empty),
    Ratio: Number((nova / empty).toFixed(2)),
  };
}
console.table(table);
