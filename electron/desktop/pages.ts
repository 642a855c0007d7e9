import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, BrowserWindow, nativeTheme, protocol, session } from 'electron';
import type { BrowserWindowConstructorOptions } from 'electron';
import type { AppLog } from './app-log.ts';
import { appIcon } from './icons.ts';

const SCHEME = 'nova';
export const PAGES = `${SCHEME}://app/`;

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const contentTypes = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
  ['.png', 'image/png'],
  ['.woff2', 'font/woff2'],
]);

/** A scheme of Nova's own, because a `file:` page could load any file on the disk. Call before `ready`. */
export function declarePages(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-frame-navigate', (event) => event.preventDefault());
  });
}

/** Logs the errors of every window, including a screen that fails to render and a crash of its process. */
export function logPageErrors(log: AppLog): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('console-message', ({ level, message }) => {
      if (level === 'error') log.error(`In a window: ${message}`);
    });
    contents.on('render-process-gone', (_gone, { reason }) =>
      log.error(`A window's process ended: ${reason}`),
    );
  });
}

export function servePages(): void {
  protocol.handle(SCHEME, ({ url }) => readPage(url));
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  defaultSession.setPermissionCheckHandler(() => false);
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerLanguages([]);
}

async function readPage(url: string): Promise<Response> {
  const { pathname } = new URL(url);
  const contentType = contentTypes.get(extname(pathname));
  try {
    if (!contentType || !/^\/renderer(\/\w[\w.-]*)+$/.test(pathname)) throw new Error('Not a page.');
    const headers = { 'content-type': contentType, 'content-security-policy': contentSecurityPolicy };
    return new Response(await readFile(new URL(`.${pathname}`, import.meta.url)), { headers });
  } catch {
    return new Response(null, { status: 404 });
  }
}

/** A hidden, sandboxed window that is loading one of the renderer's pages. It closes if its page crashes. */
export function openPage(page: string, options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    show: false,
    autoHideMenuBar: true,
    icon: appIcon,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181d' : '#fbfaf8',
    ...options,
    webPreferences: {
      preload: fileURLToPath(new URL('./preload.cjs', import.meta.url)),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
      devTools: !app.isPackaged,
    },
  });
  window.webContents.once('render-process-gone', () => setImmediate(() => window.destroy()));
  // Loading is cut short when the window closes first, which is no failure.
  window.loadURL(`${PAGES}renderer/${page}`).catch(() => {});
  return window;
}
