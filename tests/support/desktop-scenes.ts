import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import type { createClient } from '../../shared/client/client.ts';
import type { DesktopSession } from './desktop-session.ts';
import { expect, test as base } from './electron.ts';
import { startToolServer, type TestToolServer } from './tool-server.ts';

type Admin = ReturnType<typeof createClient>;

export const SECRET = 'a-planted-secret-4711';
export const READ = 'mcp__notes__read_note';
export const WRITE = 'mcp__notes__write_note';

export const startNotes = () =>
  startToolServer({ tools: [{ name: 'read_note', readOnly: true }, { name: 'write_note' }] });

export const test = base.extend<{ notes: TestToolServer }>({
  async notes({}, use) {
    const notes = await startNotes();
    await use(notes);
    await notes.close();
  },
});

/** Registers the notes server, and a connection that may read it and must ask to write. */
export async function addNotes(admin: Admin, notes: TestToolServer, { withSecret = false } = {}) {
  const secret = withSecret ? await admin.secrets.create({ name: 'notes', value: SECRET }) : undefined;
  if (secret) notes.setToken(SECRET);
  const { id } = await admin.toolServers.register({
    name: 'notes',
    ...notes.registration,
    ...(secret && { auth: { type: 'bearer', secretId: secret.id } }),
  });
  await admin.toolServers.test({ id });
  const permissions = ['mcp:connect', 'notes:read', 'notes:write'];
  return admin.connections.create({ name: 'Claude Desktop', permissions, approvalWaitMs: 60_000 });
}

/** A request as the page's own code would make it. */
export const request = (page: Page, channel: string, argument?: unknown): Promise<any> =>
  page.evaluate(([name, value]) => (window as any).nova.request(name, value), [channel, argument]);

export const route = (page: Page, name: string, input: object = {}) =>
  request(page, 'route', { name, workspaceId: null, input });

export async function takePort() {
  const server = createServer().unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, release: () => once(server.close(), 'close') };
}

/** xdotool fails if it finds nothing. It also fails if a window closes during its search, which is then repeated. */
function visibleWindows(session: DesktopSession, pattern: string): Promise<string[]> {
  return session.run('xdotool', 'search', '--onlyvisible', '--name', pattern).then(
    (ids) => ids.split('\n'),
    (error: Error) => (error.message.includes('BadWindow') ? visibleWindows(session, pattern) : []),
  );
}

/** The ids of the X11 windows on screen with exactly this title. */
export function windowsTitled(session: DesktopSession, title: string): Promise<string[]> {
  return visibleWindows(session, `^${title}$`);
}

/** Finds the window by its title, and closes it with the keyboard, as the window manager does. */
export async function closeWindow(session: DesktopSession, title: string): Promise<void> {
  await pressKeysIn(session, title, 'alt+F4');
}

/** For windows that Playwright cannot reach, such as the system's dialogs. */
export async function pressKeysIn(session: DesktopSession, title: string, ...keys: string[]): Promise<void> {
  await expect.poll(() => windowsTitled(session, title), `${title} is on screen`).toHaveLength(1);
  const [id] = await windowsTitled(session, title);
  await session.run('xdotool', 'windowactivate', '--sync', id!);
  await session.run('xdotool', 'key', '--delay', '200', ...keys);
}

/** The notifications so far, newest first, each as its title and its body. It takes them off the screen. */
export async function notificationsShown(session: DesktopSession): Promise<string[]> {
  await session.run('dunstctl', 'close-all');
  const { data } = JSON.parse(await session.run('dunstctl', 'history'));
  return data[0].map(({ summary, body }: any) => `${summary.data}: ${body.data}`);
}

/** Waits for an icon to be embedded in the tray, and answers with its X11 window. */
export async function trayIcon(session: DesktopSession): Promise<string> {
  let icon: string | undefined;
  await expect(async () => {
    const tree = await session.run('xwininfo', '-name', 'panel', '-tree');
    icon = /^ {8,}(0x[\da-f]+) .*"(nova|electron)/im.exec(tree)?.[1];
    expect(icon, tree).toBeDefined();
  }).toPass({ timeout: 30_000 });
  return icon!;
}

/** Opens the tray's menu with the mouse, then presses keys in it. */
export async function useTrayMenu(session: DesktopSession, ...keys: string[]): Promise<void> {
  const menus = async () => (await visibleWindows(session, '')).length;
  const icon = await trayIcon(session);
  await session.run('xdotool', 'mousemove', '--window', icon, '8', '8');
  const before = await menus();
  await session.run('xdotool', 'click', '3');
  await expect.poll(menus).toBeGreaterThan(before);
  if (keys.length > 0) await session.run('xdotool', 'key', '--delay', '200', ...keys);
}
