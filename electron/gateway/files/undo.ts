import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { OWN_CONNECTIONS, UNDO_OPERATION, type ActivityRow } from '../../../shared/contract/activity.ts';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { retryWhileHeld } from '../../../shared/held-files.ts';
import { sha256 } from '../../platform/ids.ts';
import { oneAtATime } from '../../platform/one-at-a-time.ts';
import type { Store } from '../../store/store.ts';
import type { ChangedFile } from '../../store/undo-table.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import type { CopyFolder } from './copy-folder.ts';
import { versionOf } from './file-copies.ts';
import type { FileLocks } from './file-locks.ts';
import { realPathOf, stateOf } from './local-files.ts';

interface Needs {
  store: Store;
  activity: ActivityLog;
  copyFolder: CopyFolder;
  fileLocks: FileLocks;
}

interface UndoRequest {
  rowId: number;
  row: ActivityRow;
  workspaceId: string;
  /** `person`, or a management token's name. */
  by: string;
}

/** Puts files back as they were before a call, if they are still as that call left them. */
export class Undo {
  readonly #needs: Needs;
  readonly #inTurn = oneAtATime();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  run(request: UndoRequest): Promise<void> {
    return this.#inTurn(async () => {
      const { store, fileLocks } = this.#needs;
      const files = store.undo.filesOf(request.rowId);
      if (!files && request.row.undo !== null)
        throw new NovaError('changed_since', 'This call has been undone already, so Nova changed nothing.');
      if (!files)
        throw new NovaError('undo_unavailable', 'Nova has no copy of anything that this call changed.');
      const lock = await fileLocks.take(files.map(({ path }) => path));
      try {
        if (lock.wasShared)
          throw new NovaError(
            'changed_since',
            'Another call is changing these files, so Nova changed nothing.',
          );
        for (const file of files) await this.#check(file);
        await this.#logged(request, files);
      } finally {
        lock.release();
      }
    });
  }

  async #check({ path, before, after }: ChangedFile): Promise<void> {
    // If a folder on the way has become a link, the path now leads to another file.
    if ((await realPathOf(path)) !== path || versionOf(await stateOf(path)) !== after)
      throw new NovaError(
        'changed_since',
        `“${basename(path)}” has changed since this call, so Nova changed nothing.`,
        { path },
      );
    const copy = before && (await this.#needs.copyFolder.read(before.copy).catch(() => null));
    if (before && (!copy || sha256(copy) !== before.hash))
      throw new NovaError(
        'undo_unavailable',
        `Nova's copy of “${basename(path)}” is gone or damaged, so Nova changed nothing.`,
      );
  }

  /** Like any write, it has its row before anything changes. */
  async #logged({ rowId, row, workspaceId, by }: UndoRequest, files: ChangedFile[]): Promise<void> {
    const { store, activity, copyFolder } = this.#needs;
    const who = { id: OWN_CONNECTIONS.person, name: by === 'person' ? 'You' : by, workspaceId };
    const entry = activity.open(who, UNDO_OPERATION, { call: row.id, files: files.map(({ path }) => path) });
    Object.assign(entry, { write: true, subject: row.subject, project: row.project });
    try {
      store.database.write(() => activity.saveNow(entry, { approvedBy: by }));
      activity.moveTo(entry, 'sent');
      await this.#putBack(files);
      store.database.tryWrite(() => store.undo.markDone(rowId));
      activity.moveTo(entry, 'answered');
      activity.finish(entry);
    } catch (error) {
      activity.moveTo(entry, 'answered');
      activity.fail(entry, error);
      throw error;
    } finally {
      activity.moveTo(entry, 'delivered');
    }
    await copyFolder.remove(files.flatMap(({ before }) => before?.copy ?? []));
  }

  /** New files go last, so that a failure halfway through a move loses nothing. */
  async #putBack(files: ChangedFile[]): Promise<void> {
    try {
      for (const { path, before } of files) {
        if (!before) continue;
        await mkdir(dirname(path), { recursive: true });
        const bytes = await this.#needs.copyFolder.read(before.copy);
        await retryWhileHeld(() => writeFileAtomic(path, bytes, { mode: before.mode }));
      }
      for (const { path, before } of files) if (!before) await rm(path);
    } catch (error) {
      throw new NovaError('undo_unavailable', `Nova could not put everything back: ${messageOf(error)}`);
    }
  }
}
