// Finds Nova's own files in the former data folder, which other apps named Nova use too.
import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { LOCK_FILE, type DataFolders } from '../../../shared/locations.ts';
import { removeIfEmpty, type Disk } from './disk.ts';

const OWN_FOLDERS = /^(apis|code-cache|desktop|jobs|project-tokens|results|undo)$/;
/** Where case does not count, another app's "Logs" is the same folder as Nova's. */
const SHARED_FOLDERS = /^(backups|logs)$/i;
const OWN_FILES = [
  /^(nova\.db|search\.db|restoring)([-.].+)?$/,
  /^(backup-order|check-database|port|quit|address\.json|launch\.json|start\.lnk|secrets(_\w+)?\.key)$/,
  /^(backups\/(nova-\d+\.db|partial)|logs\/nova(\.old)?\.log)$/i,
];
/** Chromium's lock, which is a set of links. */
const PROFILE_LOCK = /^desktop\/Singleton/;

export interface FormerFile {
  /** Within its folder, with forward slashes. */
  name: string;
  path: string;
  changedAt: number;
  bytes: number;
}

export interface FormerFolder {
  path: string;
  files: FormerFile[];
}

function namesIn(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = folder ? `${folder}/${entry.name}` : entry.name;
    const [top = ''] = name.split('/');
    const isInOwnFolder = OWN_FOLDERS.test(top) && !PROFILE_LOCK.test(name);
    if (entry.isDirectory()) return isInOwnFolder || SHARED_FOLDERS.test(name) ? namesIn(root, name) : [];
    const isLinkedFolder = entry.isSymbolicLink() && SHARED_FOLDERS.test(name);
    return isInOwnFolder || isLinkedFolder || OWN_FILES.some((own) => own.test(name)) ? [name] : [];
  });
}

export function readFormerFolder(root: string): FormerFolder {
  const files = (existsSync(root) ? namesIn(root, '') : []).map((name) => {
    const path = join(root, name);
    const { mtimeMs, size } = lstatSync(path);
    return { name, path, changedAt: mtimeMs, bytes: size };
  });
  return { path: root, files };
}

export function deleteOwnFiles({ path: root, files }: FormerFolder, disk: Disk): void {
  for (const { path } of files) disk.remove(path);
  for (const name of readdirSync(root)) {
    if (OWN_FOLDERS.test(name)) disk.remove(join(root, name));
    else if (SHARED_FOLDERS.test(name)) removeIfEmpty(join(root, name));
  }
}

/** Windows puts the files that a packaged assistant's child creates in AppData into a folder of that package. */
export function redirectedFolders(former: string, packages: string | undefined): string[] {
  if (packages === undefined || !existsSync(packages)) return [];
  return readdirSync(packages)
    .map((name) => join(packages, name, 'LocalCache', 'Roaming', basename(former)))
    .filter(
      (folder) => [former, folder].some((one) => existsSync(join(one, LOCK_FILE))) && existsSync(folder),
    );
}

/** Each default place that may hold Nova's data, since a move can leave the originals behind. */
export function everyDefaultFolder({ current, former, packages }: DataFolders): string[] {
  return former === undefined ? [current] : [current, former, ...redirectedFolders(former, packages)];
}

/** True if the person has linked a file to another place, or if Windows redirects it for this very process. */
export function leadsElsewhere({ path: root, files }: FormerFolder): boolean {
  return files.some(({ name, path }) => {
    const way = relative(realpathSync.native(dirname(root)), realpathSync.native(path));
    return way.replaceAll(sep, '/').toLowerCase() !== `${basename(root)}/${name}`.toLowerCase();
  });
}
