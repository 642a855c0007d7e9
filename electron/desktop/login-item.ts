import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { app } from 'electron';
import type { LaunchFile } from '../../shared/locations.ts';
import { autostartEntry, isSwitchedOff } from './autostart-entry.ts';

const autostartFile = (): string => join(app.getPath('appData'), 'autostart', 'nova.desktop');

/** Electron quotes each of these for Windows, and macOS ignores them. */
const loginItem = ({ command, args }: LaunchFile): { path: string; args: string[] } => ({
  path: command,
  args,
});

export function startsAtLogin(launch: LaunchFile): boolean {
  if (process.platform !== 'linux') return app.getLoginItemSettings(loginItem(launch)).openAtLogin;
  return existsSync(autostartFile()) && !isSwitchedOff(readFileSync(autostartFile(), 'utf8'));
}

export function setStartAtLogin(launch: LaunchFile, openAtLogin: boolean): void {
  if (process.platform !== 'linux') {
    app.setLoginItemSettings({ openAtLogin, ...loginItem(launch) });
  } else if (openAtLogin) {
    mkdirSync(dirname(autostartFile()), { recursive: true });
    writeFileSync(autostartFile(), autostartEntry(launch));
  } else {
    rmSync(autostartFile(), { force: true });
  }
}

/** macOS passes no arguments to a login item, so this asks the system whether it started Nova at login. */
export function wasOpenedAtLogin(): boolean {
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}
