import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { NovaError } from '../../../../shared/errors.ts';
import { KiB, limits } from '../../../../shared/limits.ts';
import { takeTurn } from '../../../platform/turns.ts';
import { failure, tooLarge, cancelled } from '../../failures.ts';
import { ServerChannel, type PendingRequest } from './channel.ts';
import type { Launch } from './launch.ts';
import { linesOf } from './lines.ts';
import { mayBeJson } from './messages.ts';
import { startTree } from './process-tree.ts';
import { SessionLost } from './session-lost.ts';
import type { StderrLog } from './stderr-log.ts';

/** How long to wait for the last output after an exit, in case the server's own child keeps the pipes open. */
const LAST_OUTPUT_MS = 200;
const QUOTED_STDERR_CHARS = 2 * KiB;
/** More than one assistant can have in flight, so that a busy server is not taken for one that has stopped reading. */
const UNREAD_INPUT_BYTES = 2 * limits.heldBytes;

/** The stdio transport: runs a local server, and exchanges one JSON message per line. */
export class StdioChannel extends ServerChannel {
  readonly #launch: Launch;
  readonly #log: StderrLog;
  #child: ChildProcessWithoutNullStreams | undefined;
  #endTree: (() => Promise<void>) | undefined;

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

  recentStderr(): string {
    return this.#log.read(QUOTED_STDERR_CHARS).trim();
  }

  protected sendRequest(message: JSONRPCMessage, pending: PendingRequest): void {
    if (!this.#child?.stdin.writable) this.fail(pending, new SessionLost(this.#exitFailure()));
    else if (this.#child.stdin.writableLength > UNREAD_INPUT_BYTES) this.fail(pending, notReading());
    else if (pending.caller?.maySend?.() === false) this.fail(pending, cancelled(false));
    else void this.sendOneWay(message);
  }

  protected sendOneWay(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) =>
      this.#child?.stdin.write(`${JSON.stringify(message)}\n`, () => resolve()),
    );
  }

  protected async release(): Promise<void> {
    await this.#endTree?.();
    this.#child?.stdout.destroy();
    this.#child?.stderr.destroy();
  }

  #spawn(): ChildProcessWithoutNullStreams {
    const { child, end } = startTree(this.#launch, process.platform, process.env);
    child.on('error', (error) => void this.end(this.#startFailure(error)));
    if (child.pid === undefined) return child;
    this.#child = child;
    this.#endTree = end;
    // It waits for a turn, so that it comes after the output that is still waiting for one.
    const finish = (): void => void takeTurn(this).then(() => this.end(this.#exitFailure()));
    const finishSoon = (): void => void setTimeout(finish, LAST_OUTPUT_MS).unref();
    child.on('exit', finishSoon);
    child.stdin.on('error', finishSoon);
    const closed = new Promise((resolve) => child.on('close', resolve));
    const reading = [this.#readMessages(child.stdout).finally(finishSoon), this.#readLog(child.stderr)];
    void Promise.allSettled([closed, ...reading]).then(finish);
    return child;
  }

  async #readMessages(stdout: Readable): Promise<void> {
    for await (const { chunks, isCut } of linesOf(stdout, limits.upstreamResponseBytes)) {
      await takeTurn(this);
      const text = chunks.take().toString();
      if (isCut) this.refuse(text, tooLarge(limits.upstreamResponseBytes));
      else await this.#takeLines(text.slice(0, -1).split('\n'));
    }
  }

  /** Some servers print banners and logs to stdout, so a line that is not JSON goes to the log. */
  async #takeLines(lines: string[]): Promise<void> {
    for (const line of lines) {
      if (lines.length > 1 && mayBeJson(line)) await takeTurn(this);
      if (!this.receive(line)) this.#log.append(`${line}\n`);
    }
  }

  async #readLog(stderr: Readable): Promise<void> {
    for await (const text of stderr.setEncoding('utf8')) {
      await takeTurn(this);
      this.#log.append(text as string);
    }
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

function notReading(): NovaError {
  const message = "The server's process is not reading what Nova sends it.";
  return failure('upstream_unavailable', message, { may_have_run: false });
}
