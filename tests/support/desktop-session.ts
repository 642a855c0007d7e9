import { execFile, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const onLinux = process.platform === 'linux';

/** Starts no service by itself, so nothing of the real desktop is reached and nothing outlives a test. */
const busConfig = (socket: string) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

const firstLine = async (stream: Readable) => (await once(createInterface(stream), 'line'))[0] as string;

/**
 * A scratch home folder and, on Linux, a desktop of its own: display, window manager, tray, notifications
 * and keychain. Elsewhere the real display is used, and Chromium's stand-in for the keychain.
 */
export class DesktopSession {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'nova-desktop-')));
  readonly dataDir = join(this.home, 'nova-data');
  readonly env: Record<string, string>;
  readonly #children: ChildProcess[] = [];
  #keyring: ChildProcess | undefined;

  private constructor() {
    const personal = /^(NOVA_|XDG_|DBUS_|GNOME_|KDE_|WAYLAND_|DESKTOP_|CLAUDE_|CODEX_|ELECTRON_RUN)/;
    const inherited = Object.entries(process.env).filter(([name]) => !personal.test(name));
    this.env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      HOME: this.home,
      USERPROFILE: this.home,
      APPDATA: join(this.home, 'AppData', 'Roaming'),
      LOCALAPPDATA: join(this.home, 'AppData', 'Local'),
      XDG_RUNTIME_DIR: join(this.home, '.run'),
      NO_AT_BRIDGE: '1',
      NOVA_DATA_DIR: this.dataDir,
      NOVA_PORT: '0',
    };
    for (const folder of [this.env.XDG_RUNTIME_DIR!, this.env.APPDATA!, this.env.LOCALAPPDATA!]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    }
  }

  static async start(): Promise<DesktopSession> {
    const session = new DesktopSession();
    if (onLinux) await session.#startDesktop();
    return session;
  }

  /** Chromium's switches for running in this session. */
  switches({ keychain = true } = {}): string[] {
    if (!onLinux) return ['--use-mock-keychain'];
    return [
      `--password-store=${keychain ? 'gnome-libsecret' : 'basic'}`,
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ];
  }

  /** Starts a program that ends with the session at the latest. */
  spawn(command: string, args: string[] = [], options: SpawnOptions = {}): ChildProcess {
    const env = { ...this.env, ...options.env };
    const child = spawn(command, args, { cwd: this.home, stdio: 'ignore', ...options, env });
    this.#children.push(child);
    return child;
  }

  async run(command: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(command, args, { env: this.env, cwd: this.home })).stdout.trim();
  }

  async screenshot(path: string): Promise<void> {
    await this.run('import', '-window', 'root', path);
  }

  /** Unlocks the login keyring, creating it the first time. */
  async startKeychain(): Promise<void> {
    this.#keyring = this.spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#keyring.stdin!.end('scratch password');
    await this.#waitForService('org.freedesktop.secrets');
  }

  /** Nothing in this session can ask for its password, as when the person cancels that question. */
  async lockKeychain(): Promise<void> {
    const service = ['--print-reply', '--dest=org.freedesktop.secrets', '/org/freedesktop/secrets'];
    const login = 'array:objpath:/org/freedesktop/secrets/collection/login';
    await this.run('dbus-send', ...service, 'org.freedesktop.Secret.Service.Lock', login);
  }

  async stopKeychain(): Promise<void> {
    await end(this.#keyring!);
  }

  async close(): Promise<void> {
    for (const child of this.#children.toReversed()) await end(child);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async #startDesktop(): Promise<void> {
    const stdio: SpawnOptions['stdio'] = ['ignore', 'pipe', 'ignore'];
    const display = ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp', '-noreset'];
    this.env.DISPLAY = `:${await firstLine(this.spawn('Xvfb', display, { stdio }).stdout!)}`;
    const config = join(this.env.XDG_RUNTIME_DIR!, 'bus.conf');
    writeFileSync(config, busConfig(join(this.env.XDG_RUNTIME_DIR!, 'bus')));
    const bus = this.spawn('dbus-daemon', ['--config-file', config, '--print-address'], { stdio });
    this.env.DBUS_SESSION_BUS_ADDRESS = await firstLine(bus.stdout!);
    this.spawn('openbox');
    await this.#waitUntil(() => this.run('xdotool', 'get_num_desktops'));
    this.spawn('trayer', ['--edge', 'top', '--align', 'right', '--height', '28']);
    this.spawn('dunst');
    await Promise.all([this.startKeychain(), this.#waitForService('org.freedesktop.Notifications')]);
  }

  #waitForService(name: string): Promise<void> {
    const bus = ['--print-reply', '--dest=org.freedesktop.DBus', '/'];
    return this.#waitUntil(() =>
      this.run('dbus-send', ...bus, 'org.freedesktop.DBus.GetNameOwner', `string:${name}`),
    );
  }

  async #waitUntil(succeeds: () => Promise<unknown>): Promise<void> {
    for (const deadline = Date.now() + 30_000; ; await sleep(50)) {
      try {
        await succeeds();
        return;
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }
}

async function end(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const force = setTimeout(() => child.kill('SIGKILL'), 15_000);
  child.kill();
  await once(child, 'exit');
  clearTimeout(force);
}
