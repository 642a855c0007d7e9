import { join } from 'node:path';
import { installOutside } from '../support/outside-packages.ts';

const packages = [
  '@modelcontextprotocol/inspector@2.12.0',
  '@openai/codex@0.177.3',
  '@anthropic-ai/claude-code@2.1.358',
  '@google/gemini-cli@0.72.0',
  '@cyanheads/git-mcp-server@2.15.3',
  '@bytebase/dbhub@2.1.0',
  '@playwright/mcp@0.0.86',
];

/** Installs the clients and some tool servers from npm, once and outside the checkout, and gives the folder of their commands. */
export function installClients(): string {
  // Claude Code's install script puts its own binary in place.
  return join(installOutside('nova-real-clients', packages, { '@anthropic-ai/claude-code': true }), '.bin');
}
