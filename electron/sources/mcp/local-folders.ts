// Whether a server's files are this computer's, and which folders its settings give it.
import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { expandHome } from '../../platform/paths.ts';
import type { ToolServerRecord } from '../types.ts';
import { inProject, workingFolder } from './transports/paths.ts';

/** A quoted text, or a run of anything that parts neither a shell's words nor a list of folders. */
const WORD = /(?<=").*?(?=")|(?<=').*?(?=')|[^\s"',;=]+/g;
/** Programs that run the server somewhere else, or only relay to one. */
const ELSEWHERE =
  /(^|[\\/])(docker(-compose)?|podman|nerdctl|finch|kubectl|ssh|plink|wsl|limactl|multipass|mcp-remote|mcp-proxy|supergateway)(\.exe|\.cmd|@[\w.^~-]+)?$/i;
const FOLDER_VARIABLE = /(^|_)(dirs?|directory|directories|folders?|roots?)$/i;

/** Also looks inside an argument, which may be a whole command line for a shell. */
function wordsIn(values: ToolServerRecord['args']): string[] {
  return values
    .filter((value) => typeof value === 'string')
    .flatMap((text) => [text, ...(text.match(WORD) ?? [])]);
}

export function runsOnThisComputer({ transport, command, args }: ToolServerRecord): boolean {
  return transport === 'stdio' && !wordsIn([command ?? '', ...args]).some((word) => ELSEWHERE.test(word));
}

/** The real paths of the folders that the values name. A relative one counts only where the server's start is known. */
function foldersAmong(
  values: ToolServerRecord['args'],
  server: ToolServerRecord,
  project: string | null,
  home: string,
): string[] {
  const start = workingFolder(server, project, home);
  return wordsIn(values)
    .map((word) => expandHome(inProject(word, project).replace(/^\$(HOME\b|\{HOME\})/, '~'), home))
    .filter((path) => (start === undefined ? isAbsolute(path) : path !== ''))
    .flatMap((path) => realFolder(resolve(start ?? '', path)) ?? []);
}

export function foldersInArguments(server: ToolServerRecord, project: string | null, home: string): string[] {
  return foldersAmong(server.args, server, project, home);
}

/** In its arguments, in a variable such as `ALLOWED_DIRS`, or as the folder to start in. */
export function foldersGivenTo(server: ToolServerRecord, project: string | null, home: string): string[] {
  const variables = Object.entries(server.env).flatMap(([name, value]) =>
    FOLDER_VARIABLE.test(name) ? value : [],
  );
  return foldersAmong(
    [...server.args, ...variables, ...(server.cwd === null ? [] : ['.'])],
    server,
    project,
    home,
  );
}

function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}
