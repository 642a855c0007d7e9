import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron, test as base, expect, type ElectronApplication, type Page } from '@playwright/test';
import { ensureElectron, root } from '../../build/setup.js';
import { createClient } from '../../shared/client/client.ts';
import { ADDRESS_FILE } from '../../shared/locations.ts';
import { DesktopSession } from './desktop-session.ts';

export { expect };
export const ADMIN_KEY = 'an-admin-key-for-the-tests';
export const electronPath: string = ensureElectron();

export interface LaunchOptions {
  args?: string[];
  env?: Record<string, string>;
  /** False starts Nova as on a desktop that has no keychain. */
  keychain?: boolean;
}

export function readAddress(session: DesktopSession): { url: string; pid: number } {
  return JSON.parse(readFileSync(join(session.dataDir, ADDRESS_FILE), 'utf8'));
}

async function pageOf(app: ElectronApplication, file: string): Promise<Page> {
  const find = () => app.windows().find((page) => !page.isClosed() && page.url().includes(file));
  await expect.poll(find, { message: `${file} opens`, timeout: 60_000, intervals: [50] }).toBeDefined();
  await find()!.waitForLoadState();
  return find()!;
}

/** Starts the built app on the real Electron. Launching again in the same session is a restart. */
async function launchNova(session: DesktopSession, { args = [], env, keychain }: LaunchOptions = {}) {
  const app = await _electron.launch({
    executablePath: electronPath,
    args: [root, ...session.switches({ keychain }), ...args],
    env: { ...session.env, NOVA_ADMIN_KEY: ADMIN_KEY, ...env },
    // Playwright would otherwise pin pages to the light scheme and turn Chromium's sandbox off.
    colorScheme: null,
    chromiumSandbox: true,
  });
  await expect(() => process.kill(readAddress(session).pid, 0)).toPass({ timeout: 60_000, intervals: [50] });
  const { url } = readAddress(session);
  return {
    app,
    url,
    admin: createClient({ url, token: ADMIN_KEY }),
    mainWindow: () => pageOf(app, 'index.html'),
    promptWindow: () => pageOf(app, 'prompt.html'),
    quit: () => app.close(),
  };
}
export type LaunchedNova = Awaited<ReturnType<typeof launchNova>>;

interface Fixtures {
  session: DesktopSession;
  /** Whatever it starts is quit after the test. */
  launch: (options?: LaunchOptions) => Promise<LaunchedNova>;
}

export const test = base.extend<Fixtures>({
  async session({}, use) {
    const session = await DesktopSession.start();
    await use(session);
    await session.close();
  },
  async launch({ session }, use) {
    const launched: LaunchedNova[] = [];
    await use(async (options) => {
      launched.push(await launchNova(session, options));
      return launched.at(-1)!;
    });
    for (const nova of launched) await nova.quit();
  },
});
