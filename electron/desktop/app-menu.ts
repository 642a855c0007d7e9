import { Menu, type MenuItemConstructorOptions } from 'electron';

/** Gives the windows their usual shortcuts. Only macOS shows it all the time. */
export function installAppMenu(actions: { openSettings: () => void; quit: () => void }): void {
  const onMac: MenuItemConstructorOptions[] =
    process.platform === 'darwin' ? [{ role: 'about' }, { role: 'hide' }, { type: 'separator' }] : [];
  const menu = Menu.buildFromTemplate([
    {
      label: 'Nova',
      submenu: [
        ...onMac,
        { label: 'Settings…', accelerator: 'CommandOrControl+,', click: actions.openSettings },
        { role: 'close' },
        { type: 'separator' },
        { label: 'Quit Nova', accelerator: 'CommandOrControl+Q', click: actions.quit },
      ],
    },
    { role: 'editMenu' },
    { label: 'View', submenu: [{ role: 'resetZoom' }, { role: 'zoomIn' }, { role: 'zoomOut' }] },
  ]);
  Menu.setApplicationMenu(menu);
}
