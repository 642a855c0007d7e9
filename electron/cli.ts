import { homedir } from 'node:os';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { NovaError } from '../shared/errors.ts';
import { ownDataFolders } from './commands/data-files.ts';
import { serveCommand, type ServeFlags, type Serving } from './commands/serve.ts';
import { plain } from './commands/terminal.ts';
import { optionsFromEnvironment } from './environment.ts';
import { isInPassingPlace, NOT_INSTALLED } from './platform/installation.ts';
import { cacheCompiledCode, compileFrugally, keepHeapSmall, letCallsDieYoung } from './platform/runtime.ts';
import { StartError } from './platform/start-error.ts';
import { startingEnvironment } from './platform/starting-environment.ts';

async function start(flags: ServeFlags): Promise<Serving> {
  if (isInPassingPlace(process.platform, import.meta.filename))
    throw new StartError('bad_setting', NOT_INSTALLED);
  const { settleDataFolder } = await import('./data-folder.ts');
  const named = flags.dataDir || process.env.NOVA_DATA_DIR;
  const { dataDir, formerDir, news } = settleDataFolder(ownDataFolders(process.env), named);
  if (news) console.error(plain(news));
  const options = optionsFromEnvironment(process.env, dataDir, flags.port);
  cacheCompiledCode(dataDir);
  // Loaded only now, so that the cache applies to it, and so that `nova bridge` never loads it.
  const { startNova } = await import('./nova.ts');
  compileFrugally();
  keepHeapSmall();
  letCallsDieYoung();
  return startNova({
    ...options,
    dataDir,
    formerDir,
    restoreBackup: flags.restoreBackup,
    issueFirstToken: true,
    openBrowser: async (url) => console.error(`To sign in, open this address in a browser:\n${plain(url)}`),
    host: {
      home: homedir(),
      platform: process.platform,
      env: startingEnvironment(),
      bridge: {
        command: process.execPath,
        args: [process.argv[1] ?? '', 'bridge'],
        env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {},
      },
    },
  });
}

const program = new Command('nova')
  .description('One gate between your AI assistants and your tools.')
  .version(manifest.version)
  .option('--json', 'print JSON instead of tables')
  .configureHelp({ showGlobalOptions: true })
  .commandsGroup('Running:')
  .addCommand(serveCommand(start));

program
  .command('bridge')
  .description('Connect an assistant that speaks only stdio, with its token in NOVA_TOKEN')
  .action(async () => (await import('./commands/bridge/bridge.ts')).runBridge());

// The two long-running commands start sooner without the rest.
if (!['serve', 'bridge'].includes(process.argv[2] ?? '')) {
  // With NODE_USE_ENV_PROXY set, `fetch` would send the token through a proxy, even to this computer.
  process.env.no_proxy = '*';
  (await import('./commands/management/management.ts')).addManagementCommands(program, process.env);
}

try {
  await program.parseAsync(process.argv);
} catch (error) {
  if (!(error instanceof StartError || error instanceof NovaError)) throw error;
  const asJson = program.opts().json === true && error instanceof NovaError;
  console.error(plain(asJson ? JSON.stringify(error.toBody()) : error.message));
  process.exitCode = 1;
}
