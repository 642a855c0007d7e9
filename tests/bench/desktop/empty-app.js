// The floor: a tray icon, and a window of the prompt's size that each request opens or closes.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { app, BrowserWindow, Menu, Tray } from 'electron';

app.on('window-all-closed', () => {});
void app.whenReady().then(() => {
  globalThis.tray = new Tray(join(import.meta.dirname, '../../../build/icons/tray/running-light.png'));
  globalThis.tray.setContextMenu(Menu.buildFromTemplate([{ role: 'quit' }]));
  const server = createServer((request, response) => {
    if (request.url === '/open') {
      const window = new BrowserWindow({ width: 440, height: 600, show: false, autoHideMenuBar: true });
      window.once('ready-to-show', () => window.showInactive());
      void window.loadURL('data:text/html,MARKER');
    } else BrowserWindow.getAllWindows()[0].destroy();
    response.end();
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
});
