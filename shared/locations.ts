import { z } from 'zod';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where the OS keeps the settings of this user's applications. */
export function appDataDir(platform: string, env: Environment, home: string): string {
  if (platform === 'win32') return env.APPDATA || `${home}\\AppData\\Roaming`;
  if (platform === 'darwin') return `${home}/Library/Application Support`;
  return env.XDG_CONFIG_HOME || `${home}/.config`;
}

export interface DataFolders {
  current: string;
  /** Where the first release kept its data, if that was elsewhere. */
  former?: string;
  /** Where Windows keeps what it has redirected from AppData. */
  packages?: string;
}

/**
 * On Windows the data is outside AppData, which is redirected for whatever a packaged assistant starts.
 * On macOS the folder named Nova belongs to Panic's editor.
 */
export function dataFolders(platform: string, env: Environment, home: string): DataFolders {
  const appData = appDataDir(platform, env, home);
  if (platform === 'darwin') return { current: `${appData}/Nova Gateway`, former: `${appData}/Nova` };
  if (platform !== 'win32') return { current: `${appData}/Nova` };
  const local = env.LOCALAPPDATA || `${home}\\AppData\\Local`;
  return { current: `${home}\\.nova-gateway`, former: `${appData}\\Nova`, packages: `${local}\\Packages` };
}

/** Held by the Nova that uses the folder, and never deleted. */
export const LOCK_FILE = 'nova.lock';

/** A note in the former folder, once the data has left it. */
export const MOVED_FILE = 'nova-has-moved.txt';

/** Backups count too, since Nova offers them when its database has gone. */
export function holdsData(has: (file: string) => boolean): boolean {
  return has('nova.db') || has('backup-order');
}

/** The lock file tells Nova's database from that of another app with the same name. */
export function holdsFormerData(has: (file: string) => boolean): boolean {
  return holdsData(has) && has(LOCK_FILE) && !has(MOVED_FILE);
}

/** This file is in the data folder while Nova runs, so that the bridge and the `nova` command can find the port. */
export const ADDRESS_FILE = 'address.json';
export const addressFile = z.object({ url: z.url(), pid: z.int().positive() });
export type AddressFile = z.infer<typeof addressFile>;

/** The desktop app writes this file to the data folder, to tell the bridge how to start the app. */
export const LAUNCH_FILE = 'launch.json';
export const launchFile = z.object({
  command: z.string().min(1),
  args: z.array(z.string()),
  /** Variables that the desktop session needs, such as DISPLAY. Assistants pass few of them to the bridge. */
  env: z.record(z.string(), z.string()).optional(),
  /** On Windows, a shortcut to the same command. */
  shortcut: z.string().optional(),
});
export type LaunchFile = z.infer<typeof launchFile>;

/** An empty file that is in the data folder from when the person quits Nova until it next starts. */
export const QUIT_FILE = 'quit';

/** Where the browser returns from a sign-in. Some services require the exact address that was registered. */
export const CALLBACK_PORT = 16682;
