import type { EventEmitter } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutputOf, RouteName } from '../shared/contract/routes.ts';
import type { Overview } from '../shared/contract/settings.ts';
import type { NovaEvents } from '../shared/events.ts';
import { SECOND } from '../shared/limits.ts';
import { ADDRESS_FILE, type AddressFile } from '../shared/locations.ts';
import type { AssistantHost } from './assistants/host.ts';
import { lazyEndpoint } from './endpoints/http.ts';
import { createMcpEndpoint } from './endpoints/mcp/endpoint.ts';
import { LoopbackServer } from './endpoints/server.ts';
import { Gateway } from './gateway/gateway.ts';
import type { KeyOptions } from './gateway/vault/keyring.ts';
import { Vault } from './gateway/vault/vault.ts';
import { firstWorkspace } from './gateway/workspaces.ts';
import { Background } from './platform/background.ts';
import { systemClock, type Clock } from './platform/clock.ts';
import type { Management } from './services/management.ts';
import { overviewOf } from './services/overview.ts';
import { Services } from './services/services.ts';
import { Outbound, type Resolver } from './sources/outbound.ts';
import { Store } from './store/store.ts';

/** A locked keychain may wait for a password. Nova starts without it, and secrets open when it answers. */
const KEYCHAIN_WAIT_MS = 3 * SECOND;

export interface NovaOptions extends KeyOptions {
  port: number;
  adminKey?: string | undefined;
  host: AssistantHost;
  openBrowser: (url: string) => Promise<void>;
  /** Makes a management token where the database is new and there is no admin key. */
  issueFirstToken?: boolean;
  /** A backup file to start from. */
  restoreBackup?: string | undefined;
  clock?: Clock;
  resolve?: Resolver;
  systemProxy?: (url: URL) => Promise<string | null>;
  registryUrl?: string;
  log?: (line: string) => void;
}

export interface Nova {
  url: string;
  port: number;
  firstToken: string | null;
  events: EventEmitter<NovaEvents>;
  gateway: Gateway;
  /** Runs a route as the person, with every permission, in the given workspace or else the first. */
  asPerson<Name extends RouteName>(
    name: Name,
    input: unknown,
    workspaceId?: string | null,
  ): Promise<OutputOf<Name>>;
  /** The same as the route `settings.overview`, without loading the table of routes. */
  overview(): Overview;
  wake(): void;
  close(): Promise<void>;
}

/** Starts the gateway, for the desktop and for `nova serve` alike. What stops it is a `StartError`. */
export async function startNova(options: NovaOptions): Promise<Nova> {
  const {
    dataDir,
    adminKey,
    host,
    openBrowser,
    resolve,
    systemProxy,
    clock = systemClock,
    log = console.error,
  } = options;
  const store = new Store({ dataDir, now: clock.now(), restoreFrom: options.restoreBackup });
  const vault = new Vault(store, options);
  const unlocking = vault.unlock();
  await Promise.race([unlocking, sleep(KEYCHAIN_WAIT_MS, undefined, { ref: false })]);
  const server = await LoopbackServer.listen(options.port).catch((error: unknown) => {
    store.close();
    throw error;
  });

  const { url, port } = server;
  const outbound = new Outbound({ resolve, systemProxy, env: host.env, ownPort: () => port });
  const background = new Background(new URL(`worker${extname(import.meta.url)}`, import.meta.url));
  const docsDir = new URL('../docs/', import.meta.url);
  const gateway = new Gateway({
    dataDir,
    docsDir,
    url,
    clock,
    store,
    vault,
    outbound,
    background,
    openBrowser,
    env: host.env,
    log,
  });
  const explain = gateway.explain.bind(gateway);
  // A start that failed on its port leaves a database that nobody has used, so this is what makes one new.
  const isNew = store.workspaces.all().length === 0;
  firstWorkspace(gateway);
  // The backup cannot know which of its approvals have been used since.
  if (options.restoreBackup) gateway.approvals.withdraw(() => true);
  unlocking.then((opened) => opened && gateway.secretsOpened(), explain);

  const services = new Services(gateway, options);
  let loading: Promise<Management> | undefined;
  const management = (): Promise<Management> =>
    (loading ??= import('./services/management.ts').then(
      ({ Management }) => new Management(gateway, services),
    ));
  const asPerson: Nova['asPerson'] = async (name, input, workspaceId) => {
    const loaded = await management();
    return loaded.invoke(name, input, loaded.owner('person', workspaceId));
  };

  server.serve(
    [
      createMcpEndpoint(gateway),
      lazyEndpoint(
        (path) => path.startsWith('/v1/'),
        async () =>
          (await import('./endpoints/rest/endpoint.ts')).createRestEndpoint(
            gateway,
            await management(),
            adminKey,
          ),
      ),
      lazyEndpoint(
        (path) => path.startsWith('/oauth/') || path.startsWith('/.well-known/oauth-'),
        async () => (await import('./endpoints/oauth/endpoint.ts')).createOAuthEndpoint(gateway),
      ),
    ],
    explain,
  );

  await services.resume().catch(explain);
  const addressFile = join(dataDir, ADDRESS_FILE);
  const address: AddressFile = { url, pid: process.pid };
  await writeFile(addressFile, JSON.stringify(address), { mode: 0o600 }).catch(explain);

  const shutDown = async (): Promise<void> => {
    gateway.stopRecording();
    for (const step of [
      () => rm(addressFile, { force: true }),
      () => server.close(),
      () => services.close(),
      () => gateway.close(),
      () => outbound.close(),
      () => background.close(),
    ]) {
      await step().catch(explain);
    }
    store.close();
  };
  let closing: Promise<void> | undefined;
  return {
    url,
    port,
    firstToken: options.issueFirstToken && isNew && !adminKey ? await issueFirstToken(asPerson) : null,
    events: gateway.events,
    gateway,
    asPerson,
    overview: () => overviewOf(gateway),
    wake: () => gateway.wake(),
    close: () => (closing ??= shutDown()),
  };
}

async function issueFirstToken(asPerson: Nova['asPerson']): Promise<string> {
  const { managementPermissions } = await import('../shared/contract/routes.ts');
  const { token } = await asPerson('connections.create', {
    name: 'First token',
    kind: 'machine',
    permissions: managementPermissions,
  });
  return token;
}
