import { spawn } from 'node:child_process';
import { basename, delimiter } from 'node:path';
import { MiB, SECOND } from '../../shared/limits.ts';
import type { Environment } from '../../shared/locations.ts';
import { readWindowsEnvironment } from './windows-environment.ts';

interface LoginShellOptions {
  /** The environment that Nova was started with, which also names the shell. */
  env: Environment;
  home: string;
}

const PROFILE_MS = 5 * SECOND;
const MOST_OUTPUT_CHARS = 2 * MiB;
const MARKER = '__nova_environment__';
/** Run by `sh`, so that it means the same in fish, csh and the like. */
const PRINT_ENVIRONMENT = `/bin/sh -c 'printf ${MARKER}; /usr/bin/env -0; printf ${MARKER}'`;
/** Nova's keys are not for the profile, and the rest describe only the shell's own process. */
const NOT_SHARED = /^(NOVA_.*|ELECTRON_.*|_|SHLVL|PWD|OLDPWD)$/;

function shared(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_SHARED.test(name)));
}

function variablesIn(output: string): Environment {
  const pairs = output.split('\0').map((line) => /^([^=]+)=(.*)$/s.exec(line));
  return Object.fromEntries(pairs.flatMap((pair) => (pair?.[1] ? [[pair[1], pair[2]] as const] : [])));
}

/** What Nova was started with wins, except for two variables that the system sets and a profile corrects. */
function merged(own: Environment, shell: Environment): Environment {
  const folders = [shell.PATH, own.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  return {
    ...shell,
    ...own,
    PATH: [...new Set(folders)].filter(Boolean).join(delimiter),
    ...(shell.SSH_AUTH_SOCK && { SSH_AUTH_SOCK: shell.SSH_AUTH_SOCK }),
  };
}

/** The variables that the person has in a terminal. A desktop app is started without those from their profile. */
export class LoginShell {
  readonly #options: LoginShellOptions;
  #env: Environment;
  #reading: Promise<Environment> | undefined;
  #stop: (() => void) | undefined;

  constructor(options: LoginShellOptions) {
    this.#options = options;
    this.#env = options.env;
  }

  /** Only Nova's own variables, until `read` has resolved. */
  get env(): Environment {
    return this.#env;
  }

  /** Runs the shell on first use. A profile that fails or hangs adds nothing. */
  read(): Promise<Environment> {
    return (this.#reading ??= this.#readAnew().then((env) => (this.#env = env)));
  }

  /** Makes the next `read` run the shell again. */
  forget(): void {
    if (!this.#stop) this.#reading = undefined;
  }

  close(): void {
    this.#stop?.();
  }

  async #readAnew(): Promise<Environment> {
    const { env } = this.#options;
    if (process.platform === 'win32') return readWindowsEnvironment(env);
    return merged(env, shared(variablesIn(await this.#run())));
  }

  async #run(): Promise<string> {
    const { env, home } = this.#options;
    const program = env.SHELL || '/bin/sh';
    // The C shells take `-l` only by itself.
    const flags = basename(program).endsWith('csh') ? ['-i'] : ['-i', '-l'];
    const shell = spawn(program, [...flags, '-c', PRINT_ENVIRONMENT], {
      env: { ...shared(env), HOME: home },
      // In a session of its own, an interactive shell cannot take over Nova's terminal.
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const { promise, resolve } = Promise.withResolvers<string>();
    const stop = (this.#stop = (): void => {
      resolve('');
      killGroup(shell.pid);
    });
    const timer = setTimeout(stop, PROFILE_MS);
    let output = '';
    shell.on('error', () => resolve('')).on('close', () => resolve(''));
    shell.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [, variables, rest] = (output += text).split(MARKER);
      if (variables !== undefined && rest !== undefined) resolve(variables);
      else if (output.length > MOST_OUTPUT_CHARS) stop();
    });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#stop = undefined;
      shell.stdout.destroy();
      shell.unref();
    });
  }
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
