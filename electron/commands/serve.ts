import { Command } from 'commander';
import type { OutputOf, RouteName } from '../../shared/contract/routes.ts';
import type { Overview } from '../../shared/contract/settings.ts';

export interface ServeFlags {
  port?: string;
  dataDir?: string;
  sample?: boolean;
  restoreBackup?: string;
}

/** What this command needs of a running gateway. */
export interface Serving {
  url: string;
  firstToken: string | null;
  asPerson<Name extends RouteName>(name: Name, input: unknown): Promise<OutputOf<Name>>;
  overview(): Overview;
  close(): Promise<void>;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function warnings({
  secretProtection,
  secretProblem,
  storageProblem,
  recovery,
  dataDir,
}: Overview): string[] {
  return [
    (secretProtection === 'key-file' || secretProtection === 'none') &&
      `Secrets are encrypted under a key file in ${dataDir} that only you can read. Set NOVA_MASTER_KEY to keep the key off the disk.`,
    secretProblem,
    storageProblem,
    recovery && `The database was damaged and has been set aside as ${recovery.damagedFile}.`,
    recovery?.backup &&
      `To go back to the backup of ${recovery.backup.takenAt}, run: nova serve --restore-backup "${recovery.backup.file}"`,
  ].filter((warning) => typeof warning === 'string');
}

/** Listens only once, so that a second signal ends the process immediately. */
function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of STOP_SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
  });
}

async function announce(nova: Serving, { sample }: ServeFlags): Promise<void> {
  if (nova.firstToken) console.log(`Management token, shown only now: ${nova.firstToken}`);
  if (sample) await nova.asPerson('apis.addSample', {});
  for (const warning of warnings(nova.overview())) console.error(warning);
  console.log(`Nova listening on ${nova.url}`);
}

export function serveCommand(start: (flags: ServeFlags) => Promise<Serving>): Command {
  return new Command('serve')
    .description('Run the gateway without the desktop')
    .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one (or NOVA_PORT; default 6682)')
    .option('--data-dir <folder>', 'where Nova keeps its data (or NOVA_DATA_DIR)')
    .option('--sample', 'add the sample field-service API')
    .option('--restore-backup <file>', 'start from this backup of the database')
    .action(async (flags: ServeFlags) => {
      const stopped = stopRequested();
      const nova = await start(flags);
      try {
        await announce(nova, flags);
        await stopped;
      } finally {
        await nova.close();
      }
    });
}
