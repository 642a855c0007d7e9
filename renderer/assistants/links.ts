import type { Assistant } from '../../shared/contract/assistants.ts';

export type Link = Assistant['links'][number];

/** The link that holds for the user everywhere, as opposed to in one project folder. */
export function userLink(assistant: Assistant): Link | undefined {
  return assistant.links.find((link) => link.projectDir === null);
}
