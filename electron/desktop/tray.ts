import { Menu, nativeTheme, Tray, type MenuItemConstructorOptions } from 'electron';
import { SECOND } from '../../shared/limits.ts';
import type { Clock } from '../platform/clock.ts';
import { trayIcon } from './icons.ts';
import { Pacer } from './pacer.ts';
import { followPanel } from './panel-theme.ts';
import type { TrayAction, TrayItem, TrayView } from './tray-view.ts';

/** Draws a view of the tray, and reports what is chosen in it. */
export class TrayIcon {
  readonly #act: (action: TrayAction) => void;
  readonly #isPanelDark = followPanel(nativeTheme, process.platform, process.env);
  readonly #tray = new Tray(trayIcon('running', 0, this.#isPanelDark()));
  readonly #pacer: Pacer;
  #wanted: TrayView | undefined;
  #view: TrayView | undefined;

  constructor(clock: Clock, act: (action: TrayAction) => void) {
    this.#act = act;
    this.#pacer = new Pacer(clock, { afterMs: 0, everyMs: SECOND });
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.#tray.on('click', () => this.#click());
    nativeTheme.on('updated', () => this.#drawIcon());
  }

  /** A new state shows at once. Within one state, the tray is redrawn at most once a second. */
  render(view: TrayView): void {
    this.#wanted = view;
    this.#pacer.run(() => this.#draw(this.#wanted ?? view), view.state);
  }

  stop(): void {
    this.#pacer.cancel();
  }

  #draw(view: TrayView): void {
    // Replacing a menu closes it under the pointer on some desktops.
    if (JSON.stringify(view) === JSON.stringify(this.#view)) return;
    this.#view = view;
    this.#drawIcon();
    this.#tray.setToolTip(view.status);
    if (process.platform === 'darwin') this.#tray.setTitle(view.waiting > 0 ? String(view.waiting) : '');
    this.#tray.setContextMenu(Menu.buildFromTemplate(view.menu.map((item) => this.#menuItem(item))));
  }

  #drawIcon(): void {
    if (this.#view) this.#tray.setImage(trayIcon(this.#view.state, this.#view.waiting, this.#isPanelDark()));
  }

  #click(): void {
    if (this.#view) this.#act(this.#view.onClick);
  }

  #menuItem(item: TrayItem): MenuItemConstructorOptions {
    if (item === 'separator') return { type: 'separator' };
    const { action, checked, submenu } = item;
    // A single ampersand would mark a keyboard shortcut.
    const label = item.label.replaceAll('&', '&&');
    if (submenu) return { label, submenu: submenu.map((child) => this.#menuItem(child)) };
    if (!action) return { label, enabled: false };
    return {
      label,
      ...(checked !== undefined && { type: 'checkbox', checked }),
      click: () => this.#act(action),
    };
  }
}
