import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { app, dialog } from 'electron';
import { messageOf } from '../shared/errors.ts';
import { Core, type Running, type StartOptions } from './desktop/core.ts';
import { Desktop } from './desktop/desktop.ts';
import { systemKeychain } from './desktop/keychain.ts';
import { Launcher } from './desktop/launcher.ts';
import { wasOpenedAtLogin } from './desktop/login-item.ts';
import { declarePages } from './desktop/pages.ts';
import { askForPort } from './desktop/port-choice.ts';
import { openInBrowser } from './desktop/requests.ts';
import { firstProxy } from './desktop/system-proxy.ts';
import { onQuit } from './desktop/teardown.ts';
import { optionsFromEnvironment, savePort } from './environment.ts';
import { startNova } from './nova.ts';
import { systemClock } from './platform/clock.ts';
import { StartError } from './platform/start-error.ts';

/** Chromium's own switches are among the arguments, so unknown ones pass. */
function readFlags(): { dataDir?: string; port?: string; hidden: boolean } {
  const { values } = parseArgs({
    args: process.argv.slice(1),
    options: { 'data-dir': { type: 'string' }, port: { type: 'string' }, hidden: { type: 'boolean' } },
    strict: false,
  });
  return {
    dataDir: values['data-dir']?.toString(),
    port: values.port?.toString(),
    hidden: 'hidden' in values,
  };
}

async function main(): Promise<void> {
  const flags = readFlags();
  const { dataDir, port, adminKey, masterKey } = optionsFromEnvironment(process.env, flags);
  // Chromium's lock lives in its profile, so there is one instance for each data folder.
  const profile = join(dataDir, 'desktop');
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  app.setPath('userData', profile);
  if (!app.requestSingleInstanceLock()) {
    console.error('Nova is already running.');
    return app.exit();
  }
  app.setAppUserModelId('app.nova.desktop');
  app.on('window-all-closed', () => {});
  declarePages();
  await app.whenReady();

  const launcher = new Launcher(dataDir);
  const start = async (options: StartOptions): Promise<Running> => {
    const nova = await startNova({
      dataDir,
      adminKey,
      masterKey,
      keychain: systemKeychain(),
      askBeforeKeyFile: true,
      systemProxy: async (url) => firstProxy(await app.resolveProxy(url.href)),
      openBrowser: openInBrowser,
      host: { home: homedir(), platform: process.platform, env: process.env, bridge: launcher.bridge },
      ...options,
    });
    console.log(`Nova listening on ${nova.url}`);
    return nova;
  };
  const startOnFreePort = async (wanted: number): Promise<Running> => {
    try {
      return await start({ port: wanted });
    } catch (error) {
      if (!(error instanceof StartError) || error.reason !== 'port_taken') throw error;
      console.error(error.message);
      const chosen = await askForPort(wanted);
      if (chosen === null) process.exit(1);
      if (chosen !== wanted) savePort(dataDir, chosen);
      return startOnFreePort(chosen);
    }
  };

  const core = new Core(await startOnFreePort(port), start);
  const desktop = new Desktop({
    core,
    launcher,
    clock: systemClock,
    savePort: (chosen) => savePort(dataDir, chosen),
  });
  onQuit(() => {
    desktop.stop();
    return core.close();
  });
  app.on('activate', () => desktop.open());
  app.on('second-instance', (_event, argv) => {
    if (!argv.includes('--hidden')) desktop.open();
  });
  launcher.announce();
  await desktop.start();
  if (!flags.hidden && !wasOpenedAtLogin()) desktop.open();
}

// Electron's own handler is a dialog that would hold up every assistant until someone closed it.
process.on('uncaughtException', (error) => console.error(error));

// Not awaited: Electron becomes ready only once this module has finished loading.
main().catch(async (error: unknown) => {
  console.error(error instanceof StartError ? error.message : error);
  await app.whenReady();
  dialog.showErrorBox('Nova cannot start', messageOf(error));
  app.exit(1);
});
