import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { spawn } from 'cross-spawn';
import type { NovaError } from '../../../../shared/errors.ts';
import { KiB, limits } from '../../../../shared/limits.ts';
import { failure, tooLarge, cancelled } from '../../failures.ts';
import { ServerChannel, parseJson, type PendingRequest } from './channel.ts';
import type { Launch } from './launch.ts';
import { watchOver } from './process-tree.ts';
import { SessionLost } from './session-lost.ts';
import type { StderrLog } from './stderr-log.ts';

const NEWLINE = 0x0a;
/** How long to wait for the last output after an exit, in case the server's own child keeps the pipes open. */
const LAST_OUTPUT_MS = 200;
const QUOTED_STDERR_CHARS = 2 * KiB;

/** The stdio transport: runs a local server, and exchanges one JSON message per line. */
export class StdioChannel extends ServerChannel {
  readonly #launch: Launch;
  readonly #log: StderrLog;
  #child: ChildProcessWithoutNullStreams | undefined;
  #endTree: (() => Promise<void>) | undefined;
  #line: Buffer[] = [];
  #lineBytes = 0;

  constructor(launch: Launch, log: StderrLog) {
    super();
    this.#launch = launch;
    this.#log = log.forOneRun();
  }

  async start(): Promise<void> {
    if (this.cause) throw this.cause;
    try {
      await once(this.#spawn(), 'spawn');
    } catch (error) {
      throw this.#startFailure(error);
    }
  }

  get hasStarted(): boolean {
    return this.#child !== undefined;
  }

  recentStderr(): string {
    return this.#log.read(QUOTED_STDERR_CHARS).trim();
  }

  protected sendRequest(message: JSONRPCMessage, pending: PendingRequest): void {
    if (!this.#child?.stdin.writable) this.fail(pending, new SessionLost(this.#exitFailure()));
    else if (pending.caller?.maySend?.() === false) this.fail(pending, cancelled(false));
    else void this.sendOneWay(message);
  }

  protected async sendOneWay(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(`${JSON.stringify(message)}\n`);
  }

  protected async release(): Promise<void> {
    await this.#endTree?.();
    this.#child?.stdout.destroy();
    this.#child?.stderr.destroy();
  }

  #spawn(): ChildProcessWithoutNullStreams {
    const { command, args, env, cwd } = this.#launch;
    const options = { env, cwd, detached: process.platform !== 'win32', windowsHide: true };
    const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    child.on('error', (error) => void this.end(this.#startFailure(error)));
    if (child.pid === undefined) return child;
    this.#child = child;
    this.#endTree = watchOver(child, child.pid);
    const finish = (): void => void this.end(this.#exitFailure());
    const finishSoon = (): void => void setTimeout(finish, LAST_OUTPUT_MS).unref();
    child.on('exit', finishSoon).on('close', finish);
    child.stdin.on('error', finishSoon);
    child.stdout.on('end', finishSoon).on('data', (chunk: Buffer) => this.#read(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.#log.append(text));
    return child;
  }

  #read(chunk: Buffer): void {
    for (let start = 0; start < chunk.length && !this.cause;) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      this.#line.push(chunk.subarray(start, end));
      this.#lineBytes += end - start;
      // An oversized line is not parsed, so its call is unknown. The channel closes, which fails every waiting call.
      if (this.#lineBytes > limits.upstreamResponseBytes) {
        this.#line = [];
        void this.end(tooLarge(limits.upstreamResponseBytes));
      } else if (chunk[end - 1] === NEWLINE) this.#takeLine();
      start = end;
    }
  }

  #takeLine(): void {
    const text = Buffer.concat(this.#line.splice(0)).toString();
    this.#lineBytes = 0;
    const payload = parseJson(text.trimStart());
    // Some servers print banners and logs to stdout, so a line that is not JSON goes to the log.
    if (payload === undefined) this.#log.append(text);
    else this.receive(payload);
  }

  #exitFailure(): NovaError {
    const { exitCode = null, signalCode = null } = this.#child ?? {};
    const how = signalCode
      ? `was ended by ${signalCode}`
      : exitCode === null
        ? 'stopped talking'
        : `exited with code ${exitCode}`;
    const detail = { may_have_run: true, upstream_message: this.recentStderr() };
    return failure('upstream_unavailable', `The server's process ${how}.`, detail);
  }

  #startFailure(error: unknown): NovaError {
    const { command, cwd } = this.#launch;
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    let message = `The command "${command}" could not be started (${code}).`;
    if (cwd !== undefined && !existsSync(cwd)) message = `The working folder "${cwd}" does not exist.`;
    else if (code === 'ENOENT') {
      const advice = command.includes(' ') ? 'Arguments belong in args' : 'Install it, or give its full path';
      message = `The command "${command}" was not found (ENOENT). ${advice}.`;
    }
    return failure('upstream_unavailable', message, { may_have_run: false });
  }
}
