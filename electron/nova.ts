import type { EventEmitter } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { NovaEvents } from '../shared/contract/events.ts';
import type { OutputOf, RouteName } from '../shared/contract/routes.ts';
import type { Overview } from '../shared/contract/settings.ts';
import { SECOND } from '../shared/limits.ts';
import { ADDRESS_FILE, dataFolders, type AddressFile } from '../shared/locations.ts';
import type { AssistantHost } from './assistants/host.ts';
import { lazyEndpoint } from './endpoints/http.ts';
import { isMcpPath } from './endpoints/mcp/paths.ts';
import { createOAuthEndpoint } from './endpoints/oauth/endpoint.ts';
import { LoopbackServer } from './endpoints/server.ts';
import { Background } from './platform/background.ts';
import { systemClock, type Clock } from './platform/clock.ts';
import { LoginShell } from './platform/login-shell.ts';
import { waitAtMost } from './platform/wait-at-most.ts';
import { overviewOf } from './services/overview.ts';
import type { Resolver } from './sources/address-guard.ts';
import { Outbound } from './sources/outbound.ts';
import { everyDefaultFolder } from './store/moving/former-files.ts';
import { Store } from './store/store.ts';
import type { KeyOptions } from './vault/keyring.ts';
import { Vault } from './vault/vault.ts';
import { hasWorkToResume, startParts, stopRecording, unlockSecrets, wakeParts } from './wiring/life.ts';
import { buildParts, type Parts } from './wiring/parts.ts';
import type { ManagementParts } from './wiring/services.ts';

/** A locked keychain may wait for a password. After this long Nova starts anyway, and unlocks secrets later. */
const KEYCHAIN_WAIT_MS = 3 * SECOND;

export interface NovaOptions extends KeyOptions {
  /** Gets the address file too, for bridges that know only this folder. */
  formerDir?: string | undefined;
  port: number;
  adminKey?: string | undefined;
  host: AssistantHost;
  openBrowser: (url: string) => Promise<void>;
  /** Creates a management token if the database is new and there is no admin key. */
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
  /** For tests and benchmarks. */
  gateway: Parts;
  /** Runs a route as the person, with every permission, in the given workspace or else the first. */
  asPerson<Name extends RouteName>(
    name: Name,
    input: unknown,
    workspaceId?: string | null,
  ): Promise<OutputOf<Name>>;
  /** The same as the route `settings.overview`, without loading the services. */
  overview(): Overview;
  /** Masks the secrets of every workspace in the text. */
  mask(text: string): string;
  wake(): void;
  close(): Promise<void>;
}

/** Starts the gateway, for both the desktop and `nova serve`. Throws a `StartError` if it cannot start. */
export async function startNova(options: NovaOptions): Promise<Nova> {
  const {
    dataDir,
    adminKey,
    openBrowser,
    resolve,
    systemProxy,
    clock = systemClock,
    log = console.error,
  } = options;
  const store = new Store({ dataDir, now: clock.now(), restoreFrom: options.restoreBackup });
  const vault = new Vault(store, options);
  const unlocking = vault.unlock();
  await waitAtMost(KEYCHAIN_WAIT_MS, unlocking);
  const server = await LoopbackServer.listen(options.port).catch((error: unknown) => {
    store.close();
    throw error;
  });

  const { url, port } = server;
  const loginShell = new LoginShell(options.host);
  const host: AssistantHost = {
    ...options.host,
    get env() {
      return loginShell.env;
    },
  };
  const outbound = new Outbound({ resolve, systemProxy, env: () => loginShell.read(), ownPort: () => port });
  const background = new Background(new URL(`worker${extname(import.meta.url)}`, import.meta.url));
  const docsDir = new URL('../docs/', import.meta.url);
  const parts = buildParts({
    dataDir,
    ownFolders: [dataDir, ...everyDefaultFolder(dataFolders(host.platform, host.env, host.home))],
    docsDir,
    url,
    clock,
    store,
    vault,
    outbound,
    background,
    openBrowser,
    loginShell,
    home: host.home,
    log,
  });
  const { explain } = parts;
  // A start that could not get its port leaves an empty database file, so "new" means that it has no workspace.
  const isNew = store.workspaces.all().length === 0;
  const cancelStart = startParts(parts, { isRestored: Boolean(options.restoreBackup) });
  unlockSecrets(parts, unlocking).catch(explain);

  // No assistant's call needs the services or their routes, and loading them on first use shortens the start.
  let loading: Promise<ManagementParts> | undefined;
  const services = (): Promise<ManagementParts> =>
    (loading ??= import('./wiring/services.ts').then(({ buildServices }) =>
      buildServices(parts, { ...options, host }),
    ));
  const asPerson: Nova['asPerson'] = async (name, input, workspaceId) => {
    const { management } = await services();
    return management.invoke(name, input, management.owner('person', workspaceId));
  };
  server.serve(
    [
      lazyEndpoint(isMcpPath, async () =>
        (await import('./endpoints/mcp/endpoint.ts')).McpEndpoint.start(parts),
      ),
      lazyEndpoint(
        (path) => path.startsWith('/v1/'),
        async () => (await services()).rest,
      ),
      createOAuthEndpoint(parts),
    ],
    explain,
  );

  if (hasWorkToResume(parts)) await (await services()).resume().catch(explain);
  const addressFiles = [dataDir, options.formerDir ?? []].flat().map((folder) => join(folder, ADDRESS_FILE));
  const address: AddressFile = { url, pid: process.pid };
  for (const file of addressFiles)
    await writeFile(file, JSON.stringify(address), { mode: 0o600 }).catch(explain);

  const shutDown = async (): Promise<void> => {
    cancelStart();
    stopRecording(parts);
    for (const step of [
      ...addressFiles.map((file) => () => rm(file, { force: true })),
      () => server.close(),
      async () => loginShell.close(),
      async () => (await loading)?.close(),
      () => parts.pool.close(),
      () => parts.signIns.close(),
      async () => parts.finder.close(),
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
    events: parts.events,
    gateway: parts,
    asPerson,
    overview: () => overviewOf(parts),
    mask: (text) => vault.maskEverywhere(text),
    wake: () => wakeParts(parts),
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
