import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { appDataDir } from '../../shared/locations.ts';
import type { AssistantHost } from './host.ts';
import type { KnownAssistant } from './known-assistants.ts';

/** A file, and the keys that lead to the servers in it. */
export interface ServerList {
  path: string;
  keys: string[];
}

function namedFolders({ home, platform, env }: AssistantHost): Record<string, string | undefined> {
  const appData = appDataDir(platform, env, home);
  return {
    '~': home,
    $appData: appData,
    $dotConfig: platform === 'darwin' ? join(home, '.config') : appData,
    $windowsPackages: env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Packages'),
    $claudeHome: env.CLAUDE_CONFIG_DIR || home,
    $codexHome: env.CODEX_HOME || join(home, '.codex'),
  };
}

export function expandPath(host: AssistantHost, pattern: string): string[] {
  const [start = '', ...rest] = pattern.split('/');
  const root = namedFolders(host)[start];
  if (!root) return [];
  const [first = '', ...below] = rest;
  const folders = first.includes('*') ? globSync(first, { cwd: root }) : [first];
  return folders.map((folder) => join(root, folder, ...below));
}

export function locate(host: AssistantHost, assistant: KnownAssistant): ServerList & { installed: boolean } {
  const candidates = assistant.files.flatMap((file) => expandPath(host, file));
  const hasOwnFolder = (path: string): boolean => dirname(path) !== host.home && existsSync(dirname(path));
  const found = candidates.find((path) => existsSync(path)) ?? candidates.find(hasOwnFolder);
  const isMarked = expandPath(host, assistant.marker ?? '').some((path) => existsSync(path));
  return {
    path: found ?? candidates[0] ?? '',
    keys: [assistant.key],
    installed: found !== undefined || isMarked,
  };
}

/** Undefined for an assistant that has no settings for one project. */
export function locateInProject(
  host: AssistantHost,
  assistant: KnownAssistant,
  projectDir: string,
): ServerList | undefined {
  const { project, key } = assistant;
  if (!project) return undefined;
  if ('file' in project) return { path: join(projectDir, project.file), keys: [key] };
  const folder = host.platform === 'win32' ? projectDir.replaceAll('\\', '/') : projectDir;
  return { path: locate(host, assistant).path, keys: [project.key, folder, key] };
}
