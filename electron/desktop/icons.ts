import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { nativeImage, type NativeImage } from 'electron';
import type { TrayState } from './tray-view.ts';

const iconPath = (name: string): string =>
  fileURLToPath(new URL(`../build/icons/${name}.png`, import.meta.url));

export const appIcon = iconPath('app/64x64');

export function trayIcon(state: TrayState, waiting: number, isPanelDark: boolean): NativeImage {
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
      : `${state}-${isPanelDark ? 'dark' : 'light'}`;
  return nativeImage.createFromPath(iconPath(`tray/${name}`));
}
