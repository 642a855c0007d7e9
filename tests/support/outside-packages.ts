import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), name);
}

/** Installs packages from npm, once and outside the checkout, and gives their `node_modules`. */
export function installOutside(name: string, packages: string[], allowScripts: Record<string, boolean> = {}) {
  const folder = cacheFolder(name);
  const stamp = join(folder, `installed-${packages.map((spec) => spec.split('@').at(-1)).join('-')}`);
  if (!existsSync(stamp)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, allowScripts }));
    execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...packages], {
      stdio: 'inherit',
    });
    writeFileSync(stamp, '');
  }
  return join(folder, 'node_modules');
}
