import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient, type InputOf } from '../../shared/client/client.ts';
import { launchCommand, whenListening } from '../support/command.ts';
import { ADMIN_KEY, EVERYTHING } from '../support/nova.ts';

/** `nova serve` in a process of its own, so that it can be killed, starved or given a disk of its own. */
export class ServedNova {
  readonly home = mkdtempSync(join(tmpdir(), 'nova-faults-'));
  readonly disk = join(this.home, 'disk');
  readonly dataDir = join(this.disk, 'data');
  url = '';
  /** Of every run so far. */
  stderr = '';
  #child: ChildProcess | undefined;
  #ended: Promise<{ stderr: string }> | undefined;

  get pid() {
    return this.#child!.pid!;
  }

  get admin() {
    return this.clientFor(ADMIN_KEY);
  }

  /** `wrapper` is a command that ends by becoming the one after it, which so keeps its process id. */
  async start({ wrapper = [] as string[], nodeFlags = [] as string[] } = {}) {
    mkdirSync(this.disk, { recursive: true });
    const env = {
      NOVA_PORT: '0',
      NOVA_DATA_DIR: this.dataDir,
      NOVA_ADMIN_KEY: ADMIN_KEY,
      NOVA_MASTER_KEY: 'test-master-key-0123456789',
      NODE_COMPILE_CACHE: join(this.home, 'compiled'),
    };
    const node = [...wrapper, process.execPath, ...nodeFlags];
    const child = (this.#child = launchCommand(['serve'], { home: this.home, env, node }));
    const ended = (this.#ended = once(child, 'close').then(([code]) => ({ code, stderr: this.stderr })));
    child.stderr.on('data', (chunk) => (this.stderr += chunk));
    this.url = (await whenListening(child, ended)).url;
  }

  clientFor(token: string) {
    return createClient({ url: this.url, token });
  }

  async addServer(name: string, url: string, fields: Partial<InputOf<'toolServers.register'>> = {}) {
    const registration = { name, url, transport: 'http', allowPrivateNetwork: true, ...fields } as const;
    await this.admin.toolServers.test({ id: (await this.admin.toolServers.register(registration)).id });
  }

  /** One that may use everything unasked, unless the fields say otherwise. */
  addConnection(fields: Partial<InputOf<'connections.create'>> = {}) {
    const defaults = { askBeforeWrites: false, approvalWaitMs: 0, callsPerMinute: null };
    return this.admin.connections.create({
      name: 'Assistant',
      permissions: EVERYTHING,
      ...defaults,
      ...fields,
    });
  }

  /** What Nova did not expect: it logs those with their stack. */
  surprises() {
    return /\n\s+at /.test(this.stderr) ? this.stderr : '';
  }

  /** The most memory that the process has ever held, where the system says. */
  peakBytes() {
    const status = `/proc/${this.pid}/status`;
    return existsSync(status)
      ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))?.[1]) * 1024
      : undefined;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.#child?.kill(signal);
    await this.#ended;
  }

  async close() {
    await this.stop('SIGKILL');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}
