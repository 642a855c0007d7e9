import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { retryWhileHeld } from '../../../shared/held-files.ts';
import type { Clock } from '../../platform/clock.ts';
import { NovaError } from '../../../shared/errors.ts';
import { KiB, lifetimes } from '../../../shared/limits.ts';
import { sha256 } from '../../platform/ids.ts';
import { writeAtOnce } from '../../platform/write-at-once.ts';
import type { CallOrigin } from '../../sources/types.ts';
import { beyondBudget } from '../../store/over-budget.ts';

export interface ResultLabel {
  resultId: string;
  connectionId: string;
  /** From `projectTag`. Undefined for a result that belongs to no project. */
  projectTag: string | undefined;
  sourceName: string;
  capBytes: number;
}

export interface StoredResult extends ResultLabel {
  storedAt: number;
  bytes: number;
  path: string;
}

/** A file's name holds all its metadata, so there is no separate index that a crash could leave out of date. */
const FILE_NAME = /^([\w-]+)\.([\w-]+)\.([\w-]+)\.(\d+)\.(\d+)(?:\.(\w+))?\.txt$/;

/** Stands for a project in a file's name. */
export function projectTag(project: string | null | undefined): string | undefined {
  return project ? sha256(project).slice(0, 32) : undefined;
}

/** What even the smallest file takes on disk. */
const BLOCK_BYTES = 4 * KiB;

/** Stores the full text of capped results, one file each. When space runs out, the largest holder's oldest go. */
export class ResultFiles {
  readonly #clock: Clock;
  readonly #folder: string;
  readonly #maxBytes: number;
  /** Oldest first. */
  readonly #stored = new Map<string, StoredResult>();
  /** Counts files that are still being written, too. */
  #usedBytes = 0;
  #loading: Promise<void> | undefined;

  constructor(clock: Clock, folder: string, maxBytes: number) {
    this.#clock = clock;
    this.#folder = folder;
    this.#maxBytes = maxBytes;
  }

  /** True once the text can be read back; false when there is no room, or the disk refuses it. */
  async save(label: ResultLabel, text: string, bytes: number): Promise<boolean> {
    await this.#load();
    const { resultId, connectionId, sourceName, capBytes } = label;
    const storedAt = Math.floor(this.#clock.now());
    const parts = [resultId, connectionId, sourceName, capBytes, storedAt, label.projectTag, 'txt'];
    const name = parts.filter((part) => part !== undefined).join('.');
    const result = { ...label, storedAt, bytes, path: join(this.#folder, name) };
    if (!FILE_NAME.test(name) || bytes > this.#maxBytes) return false;
    this.#usedBytes += sizeOnDisk(result);
    const hasRoom = await this.#makeRoom(result);
    const saved = hasRoom && (await this.#write(result.path, text));
    if (saved) this.#stored.set(resultId, result);
    else this.#usedBytes -= sizeOnDisk(result);
    return saved;
  }

  /** Returns undefined for another connection's or project's result too, so as not to reveal that it exists. */
  async find({ connectionId, project }: CallOrigin, resultId: string): Promise<StoredResult | undefined> {
    await this.#load();
    const result = this.#stored.get(resultId);
    if (result?.connectionId !== connectionId || this.#hasExpired(result)) return undefined;
    return result.projectTag && result.projectTag !== projectTag(project) ? undefined : result;
  }

  /** Deletes the results that match. */
  async sweep(matches: (result: StoredResult) => boolean): Promise<void> {
    await this.#load();
    await this.#remove([...this.#stored.values()].filter(matches));
  }

  /** False if the new result, which is already counted, is the one that has to go. */
  async #makeRoom(added: StoredResult): Promise<boolean> {
    if (this.#usedBytes <= this.#maxBytes) return true;
    const all = [...this.#stored.values(), added];
    const beingWritten = this.#usedBytes - all.reduce((sum, result) => sum + sizeOnDisk(result), 0);
    const surplus = beyondBudget(all, { count: Infinity, bytes: this.#maxBytes - beingWritten }, sizeOnDisk);
    if (surplus.includes(added)) return false;
    await this.#remove(surplus);
    return true;
  }

  #hasExpired({ storedAt }: StoredResult): boolean {
    // A date far in the future expires too. Otherwise a result stored while the clock was wrong could stay for years.
    return Math.abs(this.#clock.now() - storedAt) >= lifetimes.storedResult;
  }

  async #write(path: string, text: string): Promise<boolean> {
    const unfinished = `${path}.part`;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeAtOnce(unfinished, text, { mode: 0o600, flag: 'wx' });
      await retryWhileHeld(() => rename(unfinished, path));
      return true;
    } catch {
      await discard(unfinished);
      return false;
    }
  }

  async #remove(results: StoredResult[]): Promise<void> {
    for (const result of results) {
      if (this.#stored.delete(result.resultId)) this.#usedBytes -= sizeOnDisk(result);
    }
    for (const { path } of results) await discard(path);
  }

  #load(): Promise<void> {
    return (this.#loading ??= this.#readFolder());
  }

  async #readFolder(): Promise<void> {
    const names = await readdir(this.#folder).catch(() => []);
    const read = await Promise.all(names.map((name) => this.#readName(name)));
    const found = read.filter((result) => result !== undefined);
    for (const result of found.toSorted((a, b) => a.storedAt - b.storedAt)) {
      this.#stored.set(result.resultId, result);
      this.#usedBytes += sizeOnDisk(result);
    }
  }

  async #readName(name: string): Promise<StoredResult | undefined> {
    const path = join(this.#folder, name);
    const [, resultId, connectionId, sourceName, capBytes, storedAt, tag] = FILE_NAME.exec(name) ?? [];
    if (name.endsWith('.part')) await discard(path);
    const file = await stat(path).catch(() => undefined);
    if (!file || !resultId || !connectionId || !sourceName) return undefined;
    const label = { resultId, connectionId, projectTag: tag, sourceName, capBytes: Number(capBytes) };
    return { ...label, storedAt: Number(storedAt), bytes: file.size, path };
  }
}

export async function readBytes(
  { path, bytes }: StoredResult,
  start: number,
  length: number,
): Promise<Buffer> {
  const file = await open(path).catch(failToRead);
  try {
    const buffer = Buffer.alloc(Math.max(0, Math.min(length, bytes - start)));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, Math.min(start, bytes));
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

export function readWhole(path: string): Promise<Buffer> {
  return readFile(path).catch(failToRead);
}

export function resultNotFound(): NovaError {
  return new NovaError(
    'result_not_found',
    'You have no stored result with that id. Results are kept for up to 24 hours; call the tool again.',
  );
}

/** A file may be deleted after it was found and before it is read, by Nova to make room or by the person. */
function failToRead(error: NodeJS.ErrnoException): never {
  throw error.code === 'ENOENT' ? resultNotFound() : error;
}

function sizeOnDisk({ bytes }: StoredResult): number {
  return Math.max(bytes, BLOCK_BYTES);
}

/** Ignores failures. A file that cannot be deleted is found again at the next start. */
async function discard(path: string): Promise<void> {
  await rm(path, { force: true }).catch(() => undefined);
}
