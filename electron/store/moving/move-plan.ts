import { SECOND } from '../../../shared/limits.ts';
import type { FormerFile, FormerFolder } from './former-files.ts';

export const SET_ASIDE = 'set-aside';

/** What Nova, SQLite and Chromium make again by themselves. */
const NOT_NEEDED =
  /^(code-cache\/|desktop\/[^/]*Cache\/|search\.db|nova\.db-shm$|(address|launch)\.json$|start\.lnk$)/;
/** SQLite copies its log into the database just after it has written to the log. */
const CHECKPOINT_MS = 2 * SECOND;

interface Copy {
  from: FormerFile;
  /** Within the new folder. */
  to: string;
}

function fileIn({ files }: FormerFolder, wanted: string): FormerFile | undefined {
  return files.find(({ name }) => name === wanted);
}

function lastUseOf(folder: FormerFolder): number {
  return Math.max(...['nova.db', 'nova.db-wal'].map((name) => fileIn(folder, name)?.changedAt ?? 0));
}

/** The folders that together hold the database that was used last. Any other database is of a separate set-up. */
function foldersInUse(real: FormerFolder, redirected: FormerFolder[]): FormerFolder[] {
  const hasDatabase = (folder: FormerFolder): boolean => fileIn(folder, 'nova.db') !== undefined;
  const withReal = [real, ...redirected.filter((folder) => !hasDatabase(folder))];
  const [latest] = redirected.filter(hasDatabase).toSorted((a, b) => lastUseOf(b) - lastUseOf(a));
  if (!latest) return withReal;
  if (!hasDatabase(real)) return [latest, real];
  return lastUseOf(latest) > Math.max(...withReal.map(lastUseOf)) ? [latest] : withReal;
}

/** Joins the real folder and its redirected parts. Of two files with one name, the older is set aside. */
export function planMove(real: FormerFolder, redirected: FormerFolder[]): Copy[] {
  const files = foldersInUse(real, redirected).flatMap((folder) => folder.files);
  const newest = new Map(
    files.toSorted((a, b) => a.changedAt - b.changedAt).map((file) => [file.name, file]),
  );
  const [database, log] = [newest.get('nova.db'), newest.get('nova.db-wal')];
  // If the database was used without its log since, that log would now damage it.
  const isStale = database && log && database.changedAt > log.changedAt + CHECKPOINT_MS;
  if (isStale && log.path !== `${database.path}-wal`) newest.delete(log.name);
  return [real, ...redirected].flatMap((folder, index) =>
    folder.files
      .filter(({ name }) => !NOT_NEEDED.test(name))
      .map((from) => ({
        from,
        to: newest.get(from.name) === from ? from.name : `${SET_ASIDE}/${index + 1}/${from.name}`,
      })),
  );
}
