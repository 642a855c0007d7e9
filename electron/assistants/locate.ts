import { existsSync, globSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { NovaError } from '../../shared/errors.ts';
import { appDataDir } from '../../shared/locations.ts';
import { expandHome } from '../platform/paths.ts';
import type { AssistantHost } from './host.ts';
import type { KnownAssistant } from './known/known-assistant.ts';

/** A file, and the keys that lead to the servers in it. */
export interface ServerList {
  path: string;
  keys: string[];
}

/** Undefined for a folder that this system lacks, or a variable that is not set. */
function folderNamed({ home, platform, env }: AssistantHost, name: string): string | undefined {
  const appData = appDataDir(platform, env, home);
  const isWindows = platform === 'win32';
  const folders: Record<string, string | undefined> = {
    '~': home,
    $appData: appData,
    $dotConfig: platform === 'darwin' ? join(home, '.config') : appData,
    $xdgConfig: env.XDG_CONFIG_HOME || join(home, '.config'),
    $xdgData: env.XDG_DATA_HOME || join(home, '.local', 'share'),
    $macSupport: platform === 'darwin' ? appData : undefined,
    $windowsRoaming: isWindows ? appData : undefined,
    $windowsLocal: isWindows ? env.LOCALAPPDATA || join(home, 'AppData', 'Local') : undefined,
  };
  if (name in folders) return folders[name];
  const value = expandHome(env[name.slice(1)] ?? '', home);
  // A relative path means another place in each folder where the assistant starts.
  return isAbsolute(value) ? value : undefined;
}

/** The paths that a pattern of `KnownAssistant` stands for. A part with `*` matches only what exists. */
export function expandPath(host: AssistantHost, pattern: string): string[] {
  for (const choice of pattern.split(' | ')) {
    const [start = '', ...parts] = choice.split('/');
    const root = folderNamed(host, start);
    if (root === undefined) continue;
    const below = (folder: string, part: string): string[] =>
      (part.includes('*') ? globSync(part, { cwd: folder }) : [part]).map((name) => join(folder, name));
    return parts.reduce((folders, part) => folders.flatMap((folder) => below(folder, part)), [root]);
  }
  return [];
}

export function runsOn({ platform }: AssistantHost, { onlyOn }: KnownAssistant): boolean {
  return (onlyOn ?? platform) === platform;
}

export function locate(
  host: AssistantHost,
  { files, keys, markers }: KnownAssistant,
): ServerList & { installed: boolean } {
  const expand = (patterns: string[]): string[] => patterns.flatMap((each) => expandPath(host, each));
  const candidates = expand(files);
  const existing = candidates.find((path) => existsSync(path));
  const inOwnFolder = candidates.find((path) => dirname(path) !== host.home && existsSync(dirname(path)));
  const isMarked = markers ? expand(markers).some((path) => existsSync(path)) : inOwnFolder !== undefined;
  return {
    path: existing ?? inOwnFolder ?? candidates[0] ?? '',
    keys,
    installed: existing !== undefined || isMarked,
  };
}

/** A new config must not take the place of the person's whole set-up. */
export function assertHidesNothing(path: string, { name, olderConfig }: KnownAssistant): void {
  const older = olderConfig && join(dirname(path), olderConfig);
  if (!older || existsSync(path) || !existsSync(older)) return;
  throw new NovaError(
    'assistant_config_error',
    `${name} would ignore ${older} if Nova made ${basename(path)}. Move those settings to that file first.`,
    { path: older },
  );
}

/** Of names that are joined by ` | `, the first that exists in the folder, or else the last. */
export function projectFile(folder: string, names: string): string {
  const paths = names.split(' | ').map((name) => join(folder, name));
  return paths.find((path) => existsSync(path)) ?? paths.at(-1) ?? '';
}

/** Undefined for an assistant that has no settings for one project. */
export function locateInProject(
  host: AssistantHost,
  assistant: KnownAssistant,
  projectDir: string,
): ServerList | undefined {
  const { project, keys } = assistant;
  if (!project) return undefined;
  if ('file' in project) return { path: projectFile(projectDir, project.file), keys };
  const folder = host.platform === 'win32' ? projectDir.replaceAll('\\', '/') : projectDir;
  return { path: locate(host, assistant).path, keys: [project.key, folder, ...keys] };
}
