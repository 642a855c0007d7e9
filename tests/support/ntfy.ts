import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findNtfy } from '../../build/setup.js';

const program: string | null = findNtfy();
export const hasNtfy = program !== null;
if (!hasNtfy)
  console.warn(
    'SKIPPING THE PHONE TESTS: no ntfy server. Install micromamba, or set NTFY_PATH to the program.',
  );

export interface Pushed {
  event: string;
  title: string;
  message: string;
  sequence_id?: string;
  actions?: { label: string; url: string; method: string; body: string; headers?: object }[];
}

/** The real ntfy server on loopback, with its messages kept on disk. `settings` are its own options. */
export async function startNtfy(settings: (folder: string) => Record<string, unknown> = () => ({})) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const address = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await once(probe.close(), 'close');
  const folder = mkdtempSync(join(tmpdir(), 'nova-ntfy-'));
  const config = join(folder, 'server.yml');
  const own = {
    'listen-http': address,
    'cache-file': join(folder, 'cache.db'),
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
  };
  writeFileSync(config, JSON.stringify({ ...own, ...settings(folder) }));
  const url = `http://${address}`;
  let server: ReturnType<typeof spawn>;

  async function start() {
    server = spawn(program!, ['serve', '--config', config], { stdio: 'ignore', env: { HOME: folder } });
    while (
      !(await fetch(`${url}/v1/health`).then(
        ({ ok }) => ok,
        () => false,
      ))
    ) {
      if (server.exitCode !== null) throw new Error('ntfy did not start.');
      await sleep(25);
    }
  }
  async function stop() {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  }

  await start();
  return {
    url,
    start,
    stop,
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Everything that a phone subscribed at this address has been sent. */
export async function pushedTo(subscribeUrl: string, headers = {}): Promise<Pushed[]> {
  const text = await (await fetch(`${subscribeUrl}/json?poll=1&since=all`, { headers })).text();
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Does what the ntfy app does when a button is pressed. */
export async function tap({ actions }: Pushed, label: string) {
  const { url, method, body } = actions!.find((action) => action.label === label)!;
  const { ok } = await fetch(url, { method, body });
  if (!ok) throw new Error(`The ${label} button failed.`);
}
