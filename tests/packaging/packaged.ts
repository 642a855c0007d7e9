import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { root } from '../../build/setup.js';
import { test as base } from '../support/desktop-scenes.ts';
import { binaryIn } from './unpacked-app.ts';

const findBinary = (output: string) => realpathSync(binaryIn(output, process.platform, process.arch));

/** `binary` is this system's packaged app. It is built once, unless PACKAGED_APP_DIR names a finished build. */
export const test = base.extend<object, { binary: string }>({
  binary: [
    async ({}, use) => {
      const built = process.env.PACKAGED_APP_DIR;
      if (built) return use(findBinary(resolve(root, built)));
      const output = mkdtempSync(join(tmpdir(), 'nova app-'));
      const args = ['build/run.js', 'package', '--dir', `-c.directories.output=${output}`];
      execFileSync(process.execPath, args, {
        cwd: root,
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      await use(findBinary(output));
      rmSync(output, { recursive: true, force: true, maxRetries: 5 });
    },
    { scope: 'worker', timeout: 600_000 },
  ],
});
