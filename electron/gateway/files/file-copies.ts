import { isAbsolute } from 'node:path';
import { limits, SECOND } from '../../../shared/limits.ts';
import type { Events } from '../../platform/events.ts';
import { sha256 } from '../../platform/ids.ts';
import { Slots } from '../../platform/slots.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { ActivityRecord } from '../../store/activity-table.ts';
import type { Store } from '../../store/store.ts';
import type { ChangedFile } from '../../store/undo-table.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { mayHaveRun } from '../call/life-cycle.ts';
import type { CopyFolder } from './copy-folder.ts';
import type { FileLock, FileLocks } from './file-locks.ts';
import { stateOf, type FileState, type LocalFiles, type NamedFile } from './local-files.ts';
import { pathsIn } from './named-paths.ts';

/** A disk that hangs holds up a call for no longer than this, before it is sent and again after. */
const DISK_MS = 10 * SECOND;
/** Each holds a whole file in memory. */
const READS_AT_ONCE = 4;

interface Needs {
  store: Store;
  localFiles: LocalFiles;
  copyFolder: CopyFolder;
  fileLocks: FileLocks;
  events: Events;
}

interface Watched extends Pick<NamedFile, 'path' | 'mayRead'> {
  version: string | null;
  /** Undefined for what exists and could not be copied. */
  before: ChangedFile['before'] | undefined;
}

interface Snapshot {
  lock: FileLock;
  files: Watched[];
}

/** The same for two states of a file only if nothing changed between them. Null is no file. */
export function versionOf(state: FileState): string | null {
  if (state.is === 'missing') return null;
  return state.is === 'read' ? sha256(state.content) : `unread ${state.stamp}`;
}

function inTime<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return waitAtMost(DISK_MS, work).catch(() => undefined);
}

/** Copies the files that a write names before it is sent, and keeps the copies of those that it changes. */
export class FileCopies {
  readonly #needs: Needs;
  readonly #slots = new Slots(READS_AT_ONCE);

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Runs `send`, whose outcome is never changed by trouble with the copies. */
  async around<Result>(
    call: DescribedCall,
    entry: ActivityRecord,
    send: () => Promise<Result>,
  ): Promise<Result> {
    const named = this.#needs.localFiles.namedIn(call);
    if (!named) return send();
    const copying = named.then((files) => this.#copy(files, entry));
    const snapshot = await inTime(copying);
    try {
      return await send();
    } finally {
      const wasSent = snapshot && mayHaveRun(entry.stage);
      const kept = (wasSent && (await inTime(this.#keepChanged(snapshot, call, entry)))) || [];
      const tidying = copying.then((taken) => taken && this.#release(taken, kept));
      if (snapshot) await inTime(tidying);
      else tidying.catch(() => undefined);
    }
  }

  /** Removes the oldest copies past the limit, and those whose rows the log no longer keeps. */
  async sweep(): Promise<void> {
    const { store, copyFolder } = this.#needs;
    if (store.undo.bytes() > limits.copiedBytes)
      store.database.tryWrite(() => store.undo.keepWithin(limits.copiedBytes));
    await copyFolder.sweep(() => store.undo.copies());
  }

  async #copy(named: NamedFile[], entry: ActivityRecord): Promise<Snapshot | undefined> {
    const { fileLocks, copyFolder } = this.#needs;
    const distinct = [...new Map(named.map((file) => [file.path, file])).values()];
    if (!distinct.some(({ mayRead }) => mayRead)) return undefined;
    const states = await Promise.all(distinct.map(({ path }) => stateOf(path, false)));
    // Calls that only name the same folder, as every call to a repository does, need not take turns.
    const paths = distinct
      .filter((_, at) => states[at]?.is !== 'unread' || states[at].isFile)
      .map(({ path }) => path);
    const snapshot: Snapshot = { lock: await fileLocks.take(paths), files: [] };
    try {
      for (const { path, mayRead } of distinct) {
        await this.#withState({ path, mayRead }, entry, async (state) => {
          const version = versionOf(state);
          const before =
            state.is === 'read'
              ? {
                  copy: await copyFolder.add(state.content),
                  hash: version ?? '',
                  mode: state.mode,
                  bytes: state.content.length,
                }
              : undefined;
          snapshot.files.push({ path, mayRead, version, before: state.is === 'missing' ? null : before });
        });
      }
      return snapshot;
    } catch (error) {
      await this.#release(snapshot, []);
      throw error;
    }
  }

  /** All or nothing: to put back half of a move would delete the only copy. */
  async #keepChanged(
    { files, lock }: Snapshot,
    call: DescribedCall,
    entry: ActivityRecord,
  ): Promise<ChangedFile[]> {
    const { store, events } = this.#needs;
    const changed: ChangedFile[] = [];
    for (const file of files) {
      const { is, after } = await this.#withState(file, entry, (state) => ({
        is: state.is,
        after: versionOf(state),
      }));
      if (after === file.version) continue;
      if (file.before === undefined || is === 'unread' || !file.mayRead) return [];
      changed.push({ path: file.path, before: file.before, after });
    }
    // Nova cannot tell where a relative path leads, so a new file may have been moved from there.
    const mayHaveMoved = changed.length > 0 && pathsIn(call.values).some(({ value }) => !isAbsolute(value));
    if (changed.length === 0 || mayHaveMoved || lock.wasShared) return [];
    if (!store.database.tryWrite(() => store.undo.add(entry.id, changed))) return [];
    events.emit('changed', 'activity');
    return changed;
  }

  async #release({ files, lock }: Snapshot, kept: ChangedFile[]): Promise<void> {
    const { store, copyFolder } = this.#needs;
    lock.release();
    const copies = files.flatMap(({ before }) => before?.copy ?? []);
    const isKept = (copy: string): boolean => kept.some(({ before }) => before?.copy === copy);
    for (const copy of copies.filter(isKept)) copyFolder.handOver(copy);
    await copyFolder.remove(copies.filter((copy) => !isKept(copy)));
    if (kept.length > 0 && store.undo.bytes() > limits.copiedBytes) await this.sweep();
  }

  #withState<Result>(
    { path, mayRead }: Pick<NamedFile, 'path' | 'mayRead'>,
    { connectionId }: ActivityRecord,
    use: (state: FileState) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.#slots.during(connectionId, async () => use(await stateOf(path, mayRead)));
  }
}
