import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Root } from '@modelcontextprotocol/client';
import { isInside } from '../../platform/paths.ts';
import type { ToolServerRecord } from '../types.ts';
import { foldersInArguments } from './local-folders.ts';

/**
 * The root that stands in for a client that offers none. Servers let roots replace the folders in their arguments. So
 * under `keepToFolders` it is offered only where it narrows every one of those: otherwise it would add or drop a folder.
 */
export function projectRoot(server: ToolServerRecord, project: string, home: string): Root | undefined {
  const named = server.keepToFolders ? foldersInArguments(server, project, home) : [];
  if (!named.every((folder) => isInside(folder, project))) return undefined;
  return { uri: pathToFileURL(project).href, name: basename(project) };
}
