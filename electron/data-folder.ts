import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MOVED_FILE, type DataFolders } from '../shared/locations.ts';
import { findDataDir, meansDefault } from './commands/data-files.ts';
import { moveData } from './store/moving/move-data.ts';

export interface DataPlace {
  dataDir: string;
  isDefault: boolean;
  /** The folder that the data has left. Bridges of the first release still look for Nova there. */
  formerDir?: string | undefined;
  /** What became of a move, for the log. */
  news?: string | undefined;
}

/** Says which data folder a starting Nova uses, after moving the default one out of its former place. */
export function settleDataFolder(folders: DataFolders, named: string | undefined): DataPlace {
  if (!meansDefault(folders, named)) return { dataDir: findDataDir(folders, named), isDefault: false };
  const news = moveData(folders);
  const { former } = folders;
  const formerDir = former !== undefined && existsSync(join(former, MOVED_FILE)) ? former : undefined;
  return { dataDir: findDataDir(folders, named), isDefault: true, formerDir, news };
}
