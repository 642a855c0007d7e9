import type { Assistant } from '../../shared/contract/assistants.ts';

export type Link = Assistant['links'][number];

/** The link that holds for the user everywhere, as opposed to in one project folder. */
export function userLink(assistant: Assistant): Link | undefined {
  return assistant.links.find((link) => link.projectDir === null);
}

/** Its own settings already lead to Nova, so what is left to connect is a project folder. */
export function connectsOnlyFolders(assistant: Assistant): boolean {
  return assistant.connectedElsewhere || userLink(assistant) !== undefined;
}

/** How the routes for connecting and disconnecting name a link. */
export function targetOf({ id }: Assistant, { projectDir }: Link): { id: string; projectDir?: string } {
  return { id, projectDir: projectDir ?? undefined };
}

export function disconnectEffect({ name }: Assistant): string {
  return `Takes Nova out of ${name}’s settings, and puts back the servers that were brought in.`;
}
