import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { asProject } from '../../../shared/project-paths.ts';
import { isInside } from '../../platform/paths.ts';

/** These hold a person's many projects, and are none themselves. */
const COLLECTIONS =
  /^(documents|desktop|downloads|dropbox|onedrive|projects|code|repos|clients|home|users|tmp)$/i;

interface Surroundings {
  project: string | null;
  /** The folders that the server was given. */
  given: string[];
  home: string;
  /** The call makes a folder, which cannot be told from its name. */
  makesFolder: boolean;
}

function* ancestorsOf(path: string): Generator<string> {
  for (let folder = path; dirname(folder) !== folder; folder = dirname(folder)) yield folder;
}

/** The folder that a person would mean by "here", for a call on these real paths. Never one that holds everything. */
export function folderAround(
  paths: string[],
  { project, given, home, makesFolder }: Surroundings,
): string | undefined {
  const [first = ''] = paths;
  const holdsAll = (folder: string): boolean => paths.every((path) => isInside(folder, path));
  const isNarrow = (folder: string): boolean =>
    asProject(folder, home) !== null && !isInside(folder, home) && !COLLECTIONS.test(basename(folder));
  // A call that leaves the assistant's project is not the one to make a habit of.
  if (project !== null && !holdsAll(project)) return undefined;
  if (project !== null && (isNarrow(project) || existsSync(join(project, '.git')))) return project;

  const outer = project ?? given.filter(holdsAll).toSorted((a, b) => b.length - a.length)[0];
  const around = [...ancestorsOf(first)].filter(
    (folder) => holdsAll(folder) && isNarrow(folder) && isInside(outer ?? folder, folder),
  );
  const folders = around.filter(
    (folder) => folder !== first || makesFolder || (existsSync(first) && statSync(first).isDirectory()),
  );
  const repository = folders.find((folder) => existsSync(join(folder, '.git')));
  if (repository !== undefined || outer === undefined) return repository ?? folders[0];
  // The widest that is still narrow, such as one project in Documents.
  return folders.findLast((folder) => relative(outer, folder).split(sep).length <= 2) ?? folders[0];
}
