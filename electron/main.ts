import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { app, dialog } from 'electron';
import { messageOf } from '../shared/errors.ts';
import { ownDataFolders } from './commands/data-files.ts';
import { settleDataFolder } from './data-folder.ts';
import { AppLog } from './desktop/app-log.ts';
import { Core, type RunningNova, type StartOptions } from './desktop/core.ts';
import { Desktop } from './desktop/desktop.ts';
import { systemKeychain } from './desktop/keychain.ts';
import { Launcher } from './desktop/launcher.ts';
import { wasOpenedAtLogin } from './desktop/login-item.ts';
import { offerMoveToApplications } from './desktop/move-to-applications.ts';
import { declarePages, logPageErrors } from './desktop/pages.ts';
import { askForPort } from './desktop/port-choice.ts';
import { openInBrowser } from './desktop/requests.ts';
import { firstProxy } from './desktop/system-proxy.ts';
import { onQuit } from './desktop/teardown.ts';
import { optionsFromEnvironment, savePort } from './environment.ts';
import { startNova } from './nova.ts';
import { systemClock } from './platform/clock.ts';
import { isInPassingPlace } from './platform/installation.ts';
import { StartError } from './platform/start-error.ts';
import { startingEnvironment } from './platform/starting-environment.ts';

const log = new AppLog((line) => console.error(line));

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
  if (isInPassingPlace(process.platform, import.meta.filename)) return offerMoveToApplications();
  const flags = readFlags();
  const place = settleDataFolder(ownDataFolders(process.env), flags.dataDir || process.env.NOVA_DATA_DIR);
  const { dataDir, formerDir } = place;
  const { port, adminKey, masterKey } = optionsFromEnvironment(process.env, dataDir, flags.port);
  // Chromium's lock lives in its profile, so there is one instance for each data folder.
  const profile = join(dataDir, 'desktop');
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  app.setPath('userData', profile);
  if (!app.requestSingleInstanceLock()) {
    console.error('Nova is already running.');
    // Before Electron is ready, `app.exit` races with its threads and sometimes aborts.
    return app.quit();
  }
  log.open(dataDir, [adminKey, masterKey]);
  if (place.news) log.info(place.news);
  app.setAppUserModelId('app.nova.desktop');
  app.on('window-all-closed', () => {});
  declarePages();
  logPageErrors(log);
  await app.whenReady();

  const launcher = new Launcher(place);
  const start = async (options: StartOptions): Promise<RunningNova> => {
    const nova = await log.whileStarting(() =>
      startNova({
        dataDir,
        formerDir,
        adminKey,
        masterKey,
        keychain: systemKeychain(),
        askBeforeKeyFile: true,
        systemProxy: async (url) => firstProxy(await app.resolveProxy(url.href)),
        openBrowser: openInBrowser,
        host: {
          home: homedir(),
          platform: process.platform,
          env: startingEnvironment(),
          bridge: launcher.bridge,
        },
        log: (line) => log.error(line),
        ...options,
      }),
    );
    log.info(`Nova ${app.getVersion()} started on port ${nova.port}.`);
    console.log(`Nova listening on ${nova.url}`);
    return nova;
  };
  const startOnFreePort = async (wanted: number): Promise<RunningNova> => {
    try {
      return await start({ port: wanted });
    } catch (error) {
      if (!(error instanceof StartError) || error.reason !== 'port_taken') throw error;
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
    log,
    clock: systemClock,
    savePort: (chosen) => savePort(dataDir, chosen),
  });
  onQuit(
    async () => {
      await desktop.stop();
      await core.close();
    },
    (error) => log.error(error),
  );
  app.on('activate', () => desktop.open());
  app.on('second-instance', (_event, argv) => {
    if (!argv.includes('--hidden')) desktop.open();
  });
  try {
    launcher.announce();
  } catch (error) {
    log.error(new Error('Assistants will not be able to start Nova.', { cause: error }));
  }
  await desktop.start();
  if (!flags.hidden && !wasOpenedAtLogin()) desktop.open();
}

// Electron's own handler is a dialog that would hold up every assistant until someone closed it.
process.on('uncaughtException', (error) => log.error(error));
process.on('unhandledRejection', (error) => log.error(error));

// Not awaited: Electron becomes ready only once this module has finished loading.
main().catch(async (error: unknown) => {
  log.error(error);
  await app.whenReady();
  dialog.showErrorBox(
    'Nova cannot start',
    log.file ? `${messageOf(error)}\n\nNova's log is ${log.file}` : messageOf(error),
  );
  app.exit(1);
});
