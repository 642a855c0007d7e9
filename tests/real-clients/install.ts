import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const packages = [
  '@modelcontextprotocol/inspector@2.12.0',
  '@openai/codex@0.177.3',
  '@anthropic-ai/claude-code@2.1.358',
  '@google/gemini-cli@0.72.0',
];

/** Installs the clients from npm, once and outside the checkout, and gives the folder of their commands. */
export function installClients(): string {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nova-real-clients');
  const stamp = join(folder, `installed-${packages.map((name) => name.split('@').at(-1)).join('-')}`);
  if (!existsSync(stamp)) {
    mkdirSync(folder, { recursive: true });
    // Claude Code's install script puts its own binary in place.
    const manifest = { private: true, allowScripts: { '@anthropic-ai/claude-code': true } };
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
    execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...packages], {
      stdio: 'inherit',
    });
    writeFileSync(stamp, '');
  }
  return join(folder, 'node_modules', '.bin');
}
