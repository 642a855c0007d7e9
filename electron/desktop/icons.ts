import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { nativeImage, nativeTheme, type NativeImage } from 'electron';
import type { TrayState } from './tray-view.ts';

const iconPath = (name: string): string =>
  fileURLToPath(new URL(`../build/icons/${name}.png`, import.meta.url));

export const appIcon = iconPath('app/64x64');

export function trayIcon(state: TrayState, waiting: number): NativeImage {
  if (process.platform === 'darwin') {
    // macOS colours a template image to suit the menu bar, and the count is shown as text beside it.
    const template = nativeImage.createFromBuffer(readFileSync(iconPath(`tray/${state}-light`)), {
      scaleFactor: 2,
    });
    template.setTemplateImage(true);
    return template;
  }
  const name =
    state === 'waiting'
      ? `count-${waiting > 9 ? 'more' : waiting}`
      : `${state}-${isPanelDark() ? 'dark' : 'light'}`;
  return nativeImage.createFromPath(iconPath(`tray/${name}`));
}

function isPanelDark(): boolean {
  if (process.platform === 'win32') return nativeTheme.shouldUseDarkColorsForSystemIntegratedUI;
  // GNOME's panel is dark in its light theme too.
  return nativeTheme.shouldUseDarkColors || Boolean(process.env.XDG_CURRENT_DESKTOP?.includes('GNOME'));
}
