import { expect, test } from 'vitest';
import { followPanel } from './panel-theme.ts';

/** Behaves as Electron's does, on a system with light apps and a dark taskbar. */
class Theme {
  appsAreDark = false;
  #source: 'system' | 'light' | 'dark' = 'system';
  #hasChanged = false;

  get themeSource() {
    return this.#source;
  }

  set themeSource(source) {
    const wasDark = this.shouldUseDarkColors;
    this.#source = source;
    this.#hasChanged ||= wasDark !== this.shouldUseDarkColors;
  }

  get shouldUseDarkColors() {
    return this.#source === 'system' ? this.appsAreDark : this.#source === 'dark';
  }

  get shouldUseDarkColorsForSystemIntegratedUI() {
    return this.#hasChanged || this.shouldUseDarkColors;
  }
}

test("Windows' dark taskbar is known from the start, and the apps' theme is left as it was", () => {
  const theme = new Theme();
  expect(followPanel(theme, 'win32', {})()).toBe(true);
  expect(theme.themeSource).toBe('system');
});

test("a Linux panel follows the system's theme, and not the one chosen in Nova", () => {
  const theme = new Theme();
  const isDark = followPanel(theme, 'linux', { XDG_CURRENT_DESKTOP: 'KDE' });
  theme.themeSource = 'dark';
  expect(isDark()).toBe(false);
  theme.themeSource = 'system';
  theme.appsAreDark = true;
  expect(isDark()).toBe(true);
});

test("GNOME's panel is always dark", () => {
  expect(followPanel(new Theme(), 'linux', { XDG_CURRENT_DESKTOP: 'ubuntu:GNOME' })()).toBe(true);
});
