// What Nova knows better than a server's own hints, however the person comes to add that server.
import type { SourcePolicy } from '../contract/sources.ts';

const PLAYWRIGHT = /playwright[/\\-]mcp|mcp-server-playwright/i;

/** These say that they only read, but their `filename` overwrites any file in the server's working folder. */
const BROWSER_SAVES = [
  'browser_console_messages',
  'browser_find',
  'browser_network_request',
  'browser_network_requests',
  'browser_snapshot',
  'browser_take_screenshot',
];

/** The settings to add for the server that this command line starts. They only ever add prompts. */
export function correctionsFor(commandLine: string[]): Partial<Pick<SourcePolicy, 'overrides'>> {
  if (!commandLine.some((word) => PLAYWRIGHT.test(word))) return {};
  return { overrides: Object.fromEntries(BROWSER_SAVES.map((tool) => [tool, { readOnly: false }])) };
}
