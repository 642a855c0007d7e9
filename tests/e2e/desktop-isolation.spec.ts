import { join } from 'node:path';
import { root } from '../../build/setup.js';
import { addNotes, request, route, test, WRITE } from '../support/desktop-scenes.ts';
import { filesHolding } from '../support/files.ts';
import { ADMIN_KEY, expect } from '../support/electron.ts';
import { connectClient } from '../support/mcp-client.ts';

test('a page has no Node, runs no inline script, and cannot reach the network or leave', async ({
  launch,
  notes,
}) => {
  const nova = await launch();
  const page = await nova.mainWindow();
  const seen = await page.evaluate(async (outside) => {
    const script = document.createElement('script');
    script.textContent = 'window.inlineRan = true';
    document.head.append(script);
    return {
      globals: ['require', 'process', 'inlineRan'].filter((name) => name in window),
      bridge: Object.keys((window as any).nova).toSorted(),
      fetched: await fetch(outside, { mode: 'no-cors' }).then(
        () => true,
        () => false,
      ),
      popup: window.open(outside),
      notifications: await Notification.requestPermission(),
    };
  }, notes.url);
  expect(seen).toEqual({
    globals: [],
    bridge: ['on', 'request'],
    fetched: false,
    popup: null,
    notifications: 'denied',
  });

  const navigation = await nova.app.evaluate(({ BrowserWindow }, outside) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]!;
    void webContents.executeJavaScript(`location.href = ${JSON.stringify(outside)}`);
    return new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
  }, notes.url);
  expect(navigation, 'navigation is prevented').toBe(true);
  expect(notes.requests).toEqual([]);
});

test("the pages' scheme serves the renderer's files and no others", async ({ launch }) => {
  const nova = await launch();
  await nova.mainWindow();
  const paths = [
    'renderer/index.html',
    'main.js',
    'renderer/../main.js',
    'renderer/..%2fmain.js',
    'renderer/none.js',
  ];
  const statuses = await nova.app.evaluate(
    ({ net }, each) => Promise.all(each.map(async (path) => (await net.fetch(`nova://app/${path}`)).status)),
    paths,
  );
  expect(statuses).toEqual([200, 404, 404, 404, 404]);
});

test('the prompt can decide and do nothing else', async ({ launch, notes }) => {
  const nova = await launch({ args: ['--hidden'] });
  const { token } = await addNotes(nova.admin, notes);
  const client = await connectClient(nova.url, token);
  const call = client.callTool({ name: WRITE, arguments: { text: 'hello' } });
  const prompt = await nova.promptWindow();

  const refusals = [
    await route(prompt, 'connections.create', { name: 'mine', permissions: ['nova/approvals:write'] }),
    await route(prompt, 'secrets.list'),
    await request(prompt, 'setStartAtLogin', true),
    await request(prompt, 'route'),
    await request(prompt, 'constructor'),
  ];
  expect(refusals.map((reply) => reply.error?.code)).toEqual(Array(5).fill('missing_permission'));

  const [{ id }] = (await route(prompt, 'approvals.inbox')).value.data;
  // The window may close before its answer arrives.
  await route(prompt, 'approvals.approve', { id }).catch(() => {});
  expect((await call).isError).toBeFalsy();
  await client.close();
});

test('a window that Nova did not open is refused, even with the same page and preload', async ({
  launch,
}) => {
  const nova = await launch();
  await nova.mainWindow();
  const reply = await nova.app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const stranger = new BrowserWindow({ show: false, webPreferences: { preload } });
      await stranger.loadURL('nova://app/renderer/index.html');
      return stranger.webContents.executeJavaScript("nova.request('desktopInfo')");
    },
    join(root, 'dist', 'preload.cjs'),
  );
  expect(reply.error.code).toBe('missing_permission');
});

test('bad requests from the window are refused by name', async ({ launch }) => {
  const page = await (await launch()).mainWindow();
  const replies = [
    await request(page, 'openExternal', 'file:///no/such/file'),
    await request(page, 'changePort', 70_000),
    await request(page, 'openWindow', { screen: 'nowhere' }),
    await route(page, '__proto__'),
  ];
  expect(replies.map(({ error }) => error.detail.field)).toEqual(['url', 'port', 'place', 'request']);
});

test('no management token is created or left on disk', async ({ launch, session }) => {
  const nova = await launch();
  await nova.mainWindow();
  expect((await nova.admin.connections.list({})).data).toEqual([]);
  const { token } = await nova.admin.connections.create({
    name: 'script',
    permissions: ['nova/approvals:write'],
  });
  await nova.quit();
  expect([...filesHolding(session.home, ADMIN_KEY), ...filesHolding(session.home, token)]).toEqual([]);
});
