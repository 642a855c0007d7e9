import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startNova, type Nova, type NovaOptions } from '../../electron/nova.ts';
import { createClient, type InputOf, type NovaClient } from '../../shared/client/client.ts';
import { ADMIN_KEY, EVERYTHING } from './constants.ts';

export { ADMIN_KEY, EVERYTHING };

const cli = fileURLToPath(new URL('../../electron/cli.ts', import.meta.url));

/** A real gateway in a scratch folder, on a free port, with a home folder of its own and no DNS. */
export class TestNova {
  nova!: Nova;
  admin!: NovaClient;
  readonly root = mkdtempSync(join(tmpdir(), 'nova-test-'));
  readonly dataDir = join(this.root, 'data');
  readonly home = join(this.root, 'home');
  readonly host: NovaOptions['host'] = {
    home: this.home,
    platform: process.platform,
    env: { PATH: process.env.PATH, HOME: this.home, SystemRoot: process.env.SystemRoot },
    bridge: { command: process.execPath, args: [cli, 'bridge'], env: {} },
  };
  /** What Nova wrote to its error output. */
  readonly logged: string[] = [];
  readonly openedUrls: string[] = [];
  #options: Partial<NovaOptions> = {};

  get url() {
    return this.nova.url;
  }

  get gateway() {
    return this.nova.gateway;
  }

  async start(options: Partial<NovaOptions> = {}) {
    this.#options = { ...this.#options, ...options };
    this.nova = await startNova({
      dataDir: this.dataDir,
      port: 0,
      adminKey: ADMIN_KEY,
      host: this.host,
      resolve: async (hostname) => {
        if (hostname === 'localhost') return ['127.0.0.1'];
        throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND' });
      },
      openBrowser: async (url) => void this.openedUrls.push(url),
      log: (line) => void this.logged.push(line),
      ...this.#options,
    });
    this.admin = this.clientFor(ADMIN_KEY);
    return this;
  }

  /** On a new port, unless one is given. */
  async restart(options: Partial<NovaOptions> = {}) {
    await this.nova.close();
    return this.start(options);
  }

  clientFor(token: string) {
    return createClient({ url: this.url, token });
  }

  /** Registers a loopback HTTP tool server, and waits until its tools are listed. */
  async addServer(name: string, url: string, fields: Partial<InputOf<'toolServers.register'>> = {}) {
    const { id } = await this.admin.toolServers.register({
      name,
      transport: 'http',
      url,
      allowPrivateNetwork: true,
      ...fields,
    });
    await this.admin.toolServers.test({ id });
    return this.admin.toolServers.get({ id });
  }

  /** An assistant's connection, which may use everything unless the fields say otherwise. */
  addConnection(fields: Partial<InputOf<'connections.create'>> = {}) {
    return this.admin.connections.create({ name: 'Assistant', permissions: EVERYTHING, ...fields });
  }

  /** Resolves with the oldest pending approval, as soon as there is one. */
  async pendingApproval() {
    const { gateway, events } = this.nova;
    if (gateway.approvals.pending().length === 0)
      await new Promise((resolve) => events.once('approvalRequested', resolve));
    return gateway.approvalViews.whole(gateway.approvals.pending()[0]!);
  }

  async close() {
    await this.nova.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function startTestNova(options: Partial<NovaOptions> = {}) {
  return new TestNova().start(options);
}
