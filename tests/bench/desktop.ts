// Nova's idle memory and the time to its prompt, against an empty Electron app. Linux only; needs dist/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensureDesktop, root } from '../../build/setup.js';
import { createClient } from '../../shared/client/client.ts';
import { addNotes, startNotes, WRITE } from '../support/desktop-scenes.ts';
import { DesktopSession } from '../support/desktop-session.ts';
import { ADMIN_KEY, electronPath } from '../support/electron.ts';
import { connectClient } from '../support/mcp-client.ts';
import { median } from './gateway/measures.ts';

const ROUNDS = 7;
const MEMORY_ROUNDS = 3;
const WINDOWS_A_ROUND = 5;
/** V8 gives back what the start needed only after about half a minute. */
const IDLE_SECONDS = [8, 40];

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

async function start(script: string, drive: Drive) {
  const session = await DesktopSession.start();
  const args = [join(import.meta.dirname, 'desktop/probed-app.js'), ...session.switches(), '--hidden'];
  const env = { MAIN_SCRIPT: script, NOVA_ADMIN_KEY: ADMIN_KEY };
  const app = session.spawn(electronPath, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const lines = createInterface(app.stdout!)[Symbol.asyncIterator]();
  const window = await drive((await lines.next()).value.split(' ').at(-1));
  return {
    megabytes: () => megabytes(app.pid!),
    async timeToPaint() {
      await sleep(1000);
      const asked = Date.now();
      window.open();
      const painted = Number((await lines.next()).value);
      await window.close();
      return painted - asked;
    },
    close: () => session.close(),
  };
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

const starters = {
  nova: () => start(join(root, 'dist/main.js'), driveNova),
  empty: () => start(join(import.meta.dirname, 'desktop/empty-app.js'), driveEmpty),
};
const sides = ['nova', 'empty'] as const;
const samples = () => ({ nova: [] as number[], empty: [] as number[] });
const [memory, firstPaint, laterPaint] = [IDLE_SECONDS.map(samples), samples(), samples()];

ensureDesktop();
const notes = await startNotes();
for (let round = 0; round < ROUNDS; round++) {
  // One at a time, since two Electrons would share their pages.
  for (const side of round < MEMORY_ROUNDS ? sides : []) {
    const app = await starters[side]();
    await Promise.all(
      IDLE_SECONDS.map((seconds, at) =>
        sleep(seconds * 1000).then(() => memory[at]![side].push(app.megabytes())),
      ),
    );
    await app.close();
  }
  const apps = { nova: await starters.nova(), empty: await starters.empty() };
  for (let window = 0; window < WINDOWS_A_ROUND; window++) {
    for (const side of sides)
      (window === 0 ? firstPaint : laterPaint)[side].push(await apps[side].timeToPaint());
  }
  for (const side of sides) await apps[side].close();
}
await notes.close();

const row = ({ nova, empty }: typeof firstPaint) => ({
  Nova: Math.round(median(nova)),
  'Empty app': Math.round(median(empty)),
  Ratio: Number((median(nova) / median(empty)).toFixed(2)),
});
console.table({
  ...Object.fromEntries(
    IDLE_SECONDS.map((seconds, at) => [`Idle in the tray for ${seconds} s (MB, PSS)`, row(memory[at]!)]),
  ),
  'Held call to painted prompt, first of a run (ms)': row(firstPaint),
  'Held call to painted prompt, later ones (ms)': row(laterPaint),
});
