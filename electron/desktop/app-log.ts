// The desktop app's log file. Only a started Nova knows the secrets to mask, so a line that is logged during
// a start waits for it. With no started Nova, an error's type, code and stack are written without its message.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import electronLog from 'electron-log/node.js';
import { KiB } from '../../shared/limits.ts';
import { StartError } from '../platform/start-error.ts';
import { Masker } from '../vault/masker.ts';

const LARGEST_FILE = 1024 * KiB;
const LONGEST_ENTRY = 8 * KiB;
const MOST_CAUSES = 5;
/** Nova stores only hashes of the tokens that it issues, so they are recognised by their shape. */
const NOVA_TOKEN = /nova_[\w-]{43}/g;
const LEFT_OUT = '(message left out, since secrets could not be masked yet)';

interface Masking {
  mask(text: string): string;
}

/** Only stacks are written. An error's other fields may hold a request, or bytes that no mask would match. */
function fullText(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof StartError) return error.message;
  const cause = error.cause !== undefined && depth < MOST_CAUSES;
  return `${error.stack ?? error.message}${cause ? `\nCaused by ${fullText(error.cause, depth + 1)}` : ''}`;
}

function textWithoutMessage(error: unknown): string {
  // Nova words these itself, from its port and its paths.
  if (error instanceof StartError) return error.message;
  if (!(error instanceof Error)) return LEFT_OUT;
  const { name, message, stack = '', code } = error as NodeJS.ErrnoException;
  const messageAt = stack.indexOf(message);
  const frames = messageAt < 0 ? [] : (stack.slice(messageAt + message.length).match(/^ {4}at .*/gm) ?? []);
  const label = /^[A-Z][A-Z_]+$/.test(String(code)) ? `${name} ${code}` : name;
  return [`${label} ${LEFT_OUT}`, ...frames].join('\n');
}

export class AppLog {
  readonly #logger = electronLog.create({ logId: 'nova' });
  readonly #echo: (line: string) => void;
  readonly #keys = new Masker();
  /** Includes those before a restart, whose secrets a restored backup may not have. */
  readonly #started: Masking[] = [];
  #knowsSecrets = false;
  #waiting: unknown[] | undefined;
  /** A failed start is logged here and again by whoever catches it, but is written once. */
  #latest: unknown;
  #file: string | undefined;

  /** `echo` also gets each error, as it is written. */
  constructor(echo: (line: string) => void) {
    this.#echo = echo;
    this.#logger.transports.console.level = false;
    this.#logger.transports.file.level = false;
  }

  /** Undefined until `open`. */
  get file(): string | undefined {
    return this.#file;
  }

  /** Starts writing to the data folder. `keys` are the secrets that come from the environment. */
  open(dataDir: string, keys: (string | undefined)[]): void {
    for (const key of keys) if (key) this.#keys.add(key);
    const path = (this.#file = join(dataDir, 'logs', 'nova.log'));
    const { file } = this.#logger.transports;
    file.setAppName('Nova');
    file.resolvePathFn = () => path;
    file.writeOptions = { flag: 'a', mode: 0o600, encoding: 'utf8' };
    file.maxSize = LARGEST_FILE;
    file.level = 'info';
  }

  /** Runs `start`, and masks with the Nova that it returns from then on. A failed start is logged. */
  async whileStarting<Started extends Masking>(start: () => Promise<Started>): Promise<Started> {
    const waiting: unknown[] = (this.#waiting = []);
    this.#knowsSecrets = false;
    try {
      const nova = await start();
      this.#started.push(nova);
      this.#knowsSecrets = true;
      return nova;
    } catch (error) {
      waiting.push(error);
      throw error;
    } finally {
      this.#waiting = undefined;
      for (const error of waiting) this.error(error);
    }
  }

  /** For fixed sentences of Nova's own, which need no started Nova to be safe. */
  info(text: string): void {
    this.#logger.info(this.mask(text));
  }

  error(error: unknown): void {
    if (this.#waiting) return void this.#waiting.push(error);
    if (error === this.#latest && error instanceof Error) return;
    this.#latest = error;
    // Masked before it is cut, since half of a secret would not be recognised.
    const text = this.mask(this.#knowsSecrets ? fullText(error) : textWithoutMessage(error)).slice(
      0,
      LONGEST_ENTRY,
    );
    this.#logger.error(text);
    this.#echo(text);
  }

  mask(text: string): string {
    const masked = [...this.#started, this.#keys].reduce((rest, each) => each.mask(rest), text);
    return masked.replaceAll(NOVA_TOKEN, '[secret]');
  }

  /** The end of the log. It is masked again, for values that have become secrets since they were written. */
  lastLines(count: number): string[] {
    const files = this.#file ? [this.#file.replace(/\.log$/, '.old.log'), this.#file] : [];
    const text = files.map((file) => (existsSync(file) ? readFileSync(file, 'utf8') : '')).join('');
    return this.mask(text).split(/\r?\n/).filter(Boolean).slice(-count);
  }
}
