import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import {
  LAUNCH_FILE,
  launchFile,
  QUIT_FILE,
  type Environment,
  type LaunchFile,
} from '../../../shared/locations.ts';
import { findDataDir, ownDataFolders, readDataFile, runningUrl } from '../data-files.ts';

const START_MS = 20 * SECOND;
const RESTART_MS = 5 * SECOND;

export function unreachable(message: string): NovaError {
  return new NovaError('service_unavailable', message, { may_have_run: false });
}

/**
 * On Windows a child cannot leave its assistant's package: its AppData is redirected, and it keeps the assistant from
 * updating. Explorer hands a shortcut to the desktop's own process, which starts Nova as a double click would.
 */
function wayToStart(
  { command, args, shortcut }: LaunchFile,
  env: Environment,
): { command: string; args: string[]; isQuoted: boolean } {
  if (!shortcut || !existsSync(shortcut)) return { command, args, isQuoted: false };
  // Explorer would split an unquoted path at a comma.
  return {
    command: join(env.SystemRoot ?? 'C:\\Windows', 'explorer.exe'),
    args: [`"${shortcut}"`],
    isQuoted: true,
  };
}

/** Finds the running Nova, and starts it unless the person quit it. */
export class Locator {
  readonly #env: Environment;
  readonly #fixedUrl: URL | undefined;
  #launchedAt = -Infinity;
  #launchProblem: string | undefined;

  constructor(env: Environment) {
    this.#env = env;
    if (!env.NOVA_URL) return;
    const url = URL.parse('/mcp', env.NOVA_URL);
    if (url?.protocol !== 'http:') throw invalidField('NOVA_URL', 'must look like http://127.0.0.1:6682');
    this.#fixedUrl = url;
  }

  /** Found anew each time, since the Nova that is starting may move it. */
  get #dataDir(): string {
    return findDataDir(ownDataFolders(this.#env), this.#env.NOVA_DATA_DIR);
  }

  async endpoint(): Promise<URL | undefined> {
    if (this.#fixedUrl) return this.#fixedUrl;
    const url = await runningUrl(this.#dataDir);
    return url === undefined ? undefined : new URL('/mcp', url);
  }

  /** Call repeatedly while Nova does not answer. Starts it if allowed, and throws when it is time to give up. */
  async startOrGiveUp(waitedMs: number): Promise<void> {
    if (this.#fixedUrl) {
      if (waitedMs < RESTART_MS) return;
      throw unreachable(`Nova is not running at ${this.#fixedUrl.origin}. Start Nova, or correct NOVA_URL.`);
    }
    if (existsSync(join(this.#dataDir, QUIT_FILE))) {
      throw unreachable('Nova is not running, because it was quit. Open Nova, then try again.');
    }
    const launch = await readDataFile(join(this.#dataDir, LAUNCH_FILE), launchFile);
    if (!launch) {
      if (waitedMs < RESTART_MS) return;
      throw unreachable('Nova is not running. Open Nova or run `nova serve`, then try again.');
    }
    if (performance.now() - this.#launchedAt > START_MS && waitedMs < START_MS) this.#launch(launch);
    if (this.#launchProblem === undefined && waitedMs < START_MS) return;
    const cause = this.#launchProblem ?? 'it did not answer in time';
    throw unreachable(`Nova is not running and could not be started (${cause}). Open Nova, then try again.`);
  }

  #launch(launch: LaunchFile): void {
    this.#launchedAt = performance.now();
    this.#launchProblem = undefined;
    // An assistant's variables must not configure Nova, or turn the app into plain Node.
    const inherited = Object.entries(this.#env).filter(([name]) => !/^(NOVA|ELECTRON|NODE)_/.test(name));
    const { command, args, isQuoted } = wayToStart(launch, this.#env);
    const child = spawn(command, args, {
      windowsVerbatimArguments: isQuoted,
      cwd: homedir(),
      env: { ...launch.env, ...Object.fromEntries(inherited), NOVA_DATA_DIR: this.#dataDir },
      detached: true,
      stdio: 'ignore',
    });
    child.on('error', (error) => (this.#launchProblem = error.message));
    child.unref();
  }
}
