import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, shell } from 'electron';
import { LAUNCH_FILE, QUIT_FILE, type LaunchFile } from '../../shared/locations.ts';
import type { Command } from '../assistants/known/known-assistant.ts';
import { windowsCommandLine } from '../platform/windows-program.ts';

/** Chromium's switches without which this same Nova would not start, or not find its keychain. */
const inheritedSwitches = /^--(no-sandbox$|password-store=)/;

/** Assistants start the bridge with almost no variables, and a Linux app needs these to find its desktop. */
const sessionVariables =
  /^((WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|KDE_SESSION_VERSION|XDG_\w+)$/;

/** How others start this installation: the OS at login, the bridge, and assistants. */
export class Launcher {
  readonly #dataDir: string;
  readonly #isDefaultDataDir: boolean;
  /** Where bridges look for Nova. */
  readonly #folders: string[];

  constructor({
    dataDir,
    isDefault,
    formerDir,
  }: {
    dataDir: string;
    isDefault: boolean;
    formerDir?: string | undefined;
  }) {
    this.#dataDir = dataDir;
    this.#isDefaultDataDir = isDefault;
    this.#folders = formerDir ? [dataDir, formerDir] : [dataDir];
  }

  /** Starts Nova in the tray, with no window. */
  get app(): LaunchFile {
    return {
      command: process.env.APPIMAGE ?? process.execPath,
      args: [
        ...(app.isPackaged ? [] : [app.getAppPath()]),
        ...process.argv.filter((argument) => inheritedSwitches.test(argument)),
        ...(this.#isDefaultDataDir ? [] : [`--data-dir=${this.#dataDir}`]),
        '--hidden',
      ],
    };
  }

  /** Runs `nova bridge` on the app's own binary, so that no Node is needed. */
  get bridge(): Command {
    const env = { ELECTRON_RUN_AS_NODE: '1' };
    const { APPIMAGE } = process.env;
    if (!APPIMAGE) {
      const cli = fileURLToPath(new URL('./cli.js', import.meta.url));
      return { command: process.execPath, args: [cli, 'bridge'], env };
    }
    // An AppImage is mounted at a new path on each run. Its launcher may also put --no-sandbox first,
    // which Node refuses, unless the switch is already among the arguments.
    const findCli =
      "import(process.argv[1]=require('path').join(process.execPath,'../resources/app.asar/dist/cli.js'))";
    return { command: APPIMAGE, args: ['-e', findCli, '--', '--no-sandbox', 'bridge'], env };
  }

  get bridgeToThisNova(): Command {
    const { env, ...bridge } = this.bridge;
    return { ...bridge, env: this.#isDefaultDataDir ? env : { ...env, NOVA_DATA_DIR: this.#dataDir } };
  }

  /** Writes the launch file, with which the bridge can start Nova when it is not running. */
  announce(): void {
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => sessionVariables.test(name)),
    );
    const launch = { ...this.app, env, shortcut: this.#writeShortcut() };
    for (const folder of this.#folders) {
      rmSync(join(folder, QUIT_FILE), { force: true });
      writeFileSync(join(folder, LAUNCH_FILE), JSON.stringify(launch), { mode: 0o600 });
    }
  }

  /** The bridge has Explorer start Nova, and Explorer passes on no arguments except those in a shortcut. */
  #writeShortcut(): string | undefined {
    if (process.platform !== 'win32') return undefined;
    const { command, args } = this.app;
    const file = join(this.#dataDir, 'start.lnk');
    const details = { target: command, args: windowsCommandLine(args), cwd: homedir() };
    // Its real path, since Explorer does not see what Windows redirects for this process.
    return shell.writeShortcutLink(file, details) ? realpathSync.native(file) : undefined;
  }

  /**
   * Quits at the person's request, and leaves a file that tells the bridge not to start Nova again. A logout
   * or a signal leaves none.
   */
  quit(): void {
    try {
      for (const folder of this.#folders) writeFileSync(join(folder, QUIT_FILE), '');
    } finally {
      app.quit();
    }
  }

  relaunch(): void {
    const args = process.argv.slice(1).filter((argument) => argument !== '--hidden');
    app.relaunch({ execPath: this.app.command, args });
    app.quit();
  }
}
