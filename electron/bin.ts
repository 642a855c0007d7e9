#!/usr/bin/env node
import manifest from '../package.json' with { type: 'json' };

// On an older Node, SQLite's addon takes the process down with no message, so nothing is loaded before this.
const oldest = manifest.engines.node.replace('>=', '');

if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
  console.error(
    `Nova needs Node.js ${oldest} or newer, and this is ${process.versions.node}. Install a current one from https://nodejs.org.`,
  );
  process.exitCode = 1;
} else {
  await import('./cli.ts');
}
