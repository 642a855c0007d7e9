import type { NativeTheme } from 'electron';
import type { Environment } from '../../shared/locations.ts';

type Theme = Pick<
  NativeTheme,
  'themeSource' | 'shouldUseDarkColors' | 'shouldUseDarkColorsForSystemIntegratedUI'
>;

/** Returns a check for whether the taskbar or panel is dark, whatever theme apps have, Nova included. */
export function followPanel(theme: Theme, platform: NodeJS.Platform, env: Environment): () => boolean {
  if (platform === 'win32') {
    // Electron answers with the apps' theme until a theme has changed once. Only then does it read the taskbar's.
    const chosen = theme.themeSource;
    theme.themeSource = theme.shouldUseDarkColors ? 'light' : 'dark';
    theme.themeSource = chosen;
    return () => theme.shouldUseDarkColorsForSystemIntegratedUI;
  }
  // GNOME's panel is dark in its light theme too.
  if (env.XDG_CURRENT_DESKTOP?.includes('GNOME')) return () => true;
  // A theme that is chosen in Nova hides the system's, so the last one seen stands.
  let isDark = theme.shouldUseDarkColors;
  return () => (theme.themeSource === 'system' ? (isDark = theme.shouldUseDarkColors) : isDark);
}
