import type { Assistant } from '../../shared/contract/assistants.ts';
import type { Connection } from '../../shared/contract/connections.ts';

export type Link = Assistant['links'][number];
export type AssistantLink = Link & { assistant: Assistant };

/** The assistant's user-wide connection to Nova, as opposed to one for a project folder. */
export function userLink(assistant: Assistant): Link | undefined {
  return assistant.links.find((link) => link.projectDir === null);
}

/** The entry in an assistant's settings that uses this connection. One that was set up by hand has none. */
export function linkOf({ id }: Connection, found: Assistant[]): AssistantLink | undefined {
  return found
    .flatMap((assistant) => assistant.links.map((link) => ({ ...link, assistant })))
    .find(({ connectionId }) => connectionId === id);
}

/** Connected user-wide in this workspace, with nothing to mend. */
export function isSetUp(assistant: Assistant): boolean {
  return (
    userLink(assistant) !== undefined && !assistant.problem && !assistant.links.some(({ problem }) => problem)
  );
}

/** True when the assistant is already connected user-wide, so that only project folders can be added. */
export function connectsOnlyFolders(assistant: Assistant): boolean {
  return assistant.connectedElsewhere || userLink(assistant) !== undefined;
}

/** The input that identifies a link to the connect and disconnect routes. */
export function targetOf({ id }: Assistant, { projectDir }: Link): { id: string; projectDir?: string } {
  return { id, projectDir: projectDir ?? undefined };
}

export function disconnectEffect({ name }: Assistant): string {
  return `Takes Nova out of ${name}’s settings, and puts back its own servers and permissions.`;
}

/** The servers that connecting the assistant for all projects offers to bring in. */
export function importableFor({ bypassing }: Assistant): Assistant['bypassing'] {
  return bypassing.filter((server) => !server.cannotImport && server.projectDir === null);
}
