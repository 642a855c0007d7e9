/** The programs under test, each in a process of its own with a scratch home folder. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient, type InputOf } from '../../../shared/client/client.ts';
import { ADMIN_KEY, EVERYTHING } from '../../support/constants.ts';
import { connectSse, type Wire } from './wire.ts';

const CLI = join(import.meta.dirname, '../../../dist/cli.js');
const scratch = mkdtempSync(join(tmpdir(), 'nova-bench-'));
const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export const newFolder = () => mkdtempSync(join(scratch, 'run-'));

function launch(args: string[], env: Record<string, string> = {}, stderr: 'inherit' | 'ignore' = 'inherit') {
  const child = spawn(process.execPath, args, {
    env: { HOME: scratch, ...env },
    stdio: ['ignore', 'pipe', stderr],
  });
  running.add(child);
  const status = (field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1]) /
    1024;
  return {
    output: child.stdout,
    residentMegabytes: () => status('VmRSS'),
    peakMegabytes: () => status('VmHWM'),
    pid: child.pid,
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      await once(child, 'exit');
      running.delete(child);
    },
  };
}

async function launchServer(args: string[], env?: Record<string, string>) {
  const program = launch(args, env);
  for await (const line of createInterface(program.output)) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) return { ...program, url };
  }
  throw new Error(`${args[0]} ended before it listened.`);
}

export const startUpstream = () => launchServer([join(import.meta.dirname, 'upstream.ts')]);
export const startFloor = (upstreamUrl: string) =>
  launchServer([join(import.meta.dirname, 'floor.ts'), upstreamUrl]);

/** The built `nova serve`. With BENCH_PROFILES naming a folder, it leaves a CPU profile there. */
export async function startNova(dataDir = newFolder()) {
  const profiles = process.env.BENCH_PROFILES;
  const nodeFlags = profiles ? ['--cpu-prof', '--cpu-prof-interval=250', `--cpu-prof-dir=${profiles}`] : [];
  const env = { NOVA_ADMIN_KEY: ADMIN_KEY, NOVA_MASTER_KEY: ADMIN_KEY };
  const program = await launchServer([...nodeFlags, CLI, 'serve', '--port', '0', '--data-dir', dataDir], env);
  const admin = () => createClient({ url: program.url, token: ADMIN_KEY });
  return {
    ...program,
    admin,
    async addServer(name: string, url: string, { test = true } = {}) {
      const { id } = await admin().toolServers.register({
        name,
        transport: 'http',
        url,
        allowPrivateNetwork: true,
      });
      if (test) await admin().toolServers.test({ id });
    },
    /** The rate is still counted, against a limit that the benchmark cannot reach. */
    async addToken(fields: Partial<InputOf<'connections.create'>> = {}) {
      const defaults = {
        name: 'Benchmark',
        permissions: EVERYTHING,
        askBeforeWrites: false,
        callsPerMinute: 100_000_000,
      };
      return (await admin().connections.create({ ...defaults, ...fields })).token;
    },
  };
}

/** Below the ports that the system hands to outgoing connections, any of which may be in use. */
let nextHubPort = 17_373;

/** Resolves once a call to the first server has been answered. */
export async function startHub(cli: string, servers: Record<string, string>) {
  const home = newFolder();
  const config = join(home, 'servers.json');
  const mcpServers = Object.fromEntries(Object.entries(servers).map(([name, url]) => [name, { url }]));
  writeFileSync(config, JSON.stringify({ mcpServers }));
  const port = nextHubPort++;
  const program = launch([cli, '--port', String(port), '--config', config], { HOME: home }, 'ignore');
  program.output.resume();
  const url = `http://127.0.0.1:${port}/mcp`;
  const name = `${Object.keys(servers)[0]}__echo`;
  let wire: Wire | undefined;
  for (const deadline = Date.now() + 60_000; ; await sleep(5)) {
    try {
      wire ??= await connectSse(url);
      await wire.ask('tools/call', { name, arguments: { message: 'Ready?' } });
      // Shutting down by itself takes it minutes once it has had many sessions.
      return { ...program, url, wire, stop: () => program.stop('SIGKILL') };
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
