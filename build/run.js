// What the scripts of package.json run. Each task does its own set-up first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as setup from './setup.js';

const [task, ...args] = process.argv.slice(2);
const parent = process.ppid;

/** Runs a program to its end. If it fails, so does this process. */
async function run(command, ...commandArgs) {
  const child = spawn(command, commandArgs, { cwd: setup.root, stdio: 'inherit' });
  // Ctrl+C reaches the child too, and a second signal would cut its shutdown short, so it gets a head start.
  let stopping;
  const stop = () => (stopping ??= setTimeout(() => child.kill(), 2000));
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // A signal to npm ends only the shell between us.
  const watch = setInterval(() => process.ppid !== parent && stop(), 500);
  const [status] = await once(child, 'exit');
  clearInterval(watch);
  process.off('SIGINT', stop).off('SIGTERM', stop);
  if (status !== 0 || stopping) process.exit(status ?? 1);
}

/** Runs a package's script with Node itself, since on Windows its launcher would need a shell. */
const runTool = (script, ...toolArgs) => run('node', join('node_modules', script), ...toolArgs);

const bundle = () => runTool('vite/bin/vite.js', 'build', '--logLevel', 'warn');

async function build() {
  rmSync(join(setup.root, 'dist'), { recursive: true, force: true });
  await bundle();
  await runTool(
    'typescript/bin/tsc',
    ...'shared/client/client.ts --ignoreConfig --noCheck --strict --module preserve --target esnext'.split(
      ' ',
    ),
    ...'--declaration --emitDeclarationOnly --outDir dist/types'.split(' '),
  );
}

const tasks = {
  build,

  async start() {
    // Old chunks stay, since a Nova that is already running may still load them.
    await bundle();
    if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
      console.error('There is no display, so Nova runs headless: no tray and no window.');
      return run('node', 'dist/cli.js', 'serve', ...args);
    }
    const electron = setup.ensureRunnableElectron();
    // Editors built on Electron leave this set in their terminals.
    delete process.env.ELECTRON_RUN_AS_NODE;
    // Chromium refuses to start as root with its sandbox on.
    return run(electron, setup.root, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...args);
  },

  async test() {
    await build();
    // Fetched here, since tests that run side by side would each try.
    setup.findNtfy();
    await runTool('vitest/vitest.mjs', 'run', ...args);
    if (args.length > 0) return;
    setup.ensureDesktop();
    await runTool('@playwright/test/cli.js', 'test', '-c', 'tests', '--project=e2e');
  },

  async 'test:clients'() {
    await build();
    await runTool('vitest/vitest.mjs', 'run', '--mode', 'real-clients', ...args);
  },

  async package() {
    await build();
    setup.ensureElectron();
    await runTool(
      'electron-builder/cli.js',
      '--config',
      'build/electron-builder.js',
      '--publish',
      'never',
      ...args,
    );
  },

  async 'test:packaging'() {
    await build();
    setup.ensureDesktop();
    await runTool('@playwright/test/cli.js', 'test', '-c', 'tests', '--project=packaging', ...args);
  },

  async check() {
    await runTool('oxfmt/bin/oxfmt', '--check');
    await runTool('oxlint/bin/oxlint', '--deny-warnings');
    await runTool('typescript/bin/tsc');
    await runTool('dependency-cruiser/bin/dependency-cruiser.mjs', 'electron', 'renderer', 'shared');
    await runTool('knip/bin/knip.js');
    // Again without the tests, since code that only they use is dead too.
    await runTool('knip/bin/knip.js', '--production', '--include', 'files,exports');
  },

  format: () => runTool('oxfmt/bin/oxfmt', ...args),

  async bench() {
    await build();
    await run('node', 'tests/bench/run.ts', ...args);
  },
};

try {
  setup.ensureNode();
  setup.ensurePackages();
  await tasks[task]();
} catch (error) {
  if (!(error instanceof setup.Missing)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
