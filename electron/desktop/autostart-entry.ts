import type { LaunchFile } from '../../shared/locations.ts';

/** The Desktop Entry Specification escapes twice: once inside the quotes, then once for the whole value. */
function quote(argument: string): string {
  const quoted = `"${argument.replaceAll(/["`$\\]/g, '\\$&')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%');
}

/** The file that makes a Linux desktop start a program at login. */
export function autostartEntry({ command, args }: LaunchFile): string {
  return [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Nova',
    'Comment=One gate between your AI assistants and your tools',
    `Exec=${[command, ...args].map(quote).join(' ')}`,
    'Terminal=false',
    '',
  ].join('\n');
}

/** A desktop's own settings switch an entry off by marking it, and leave the file there. */
export function isSwitchedOff(entry: string): boolean {
  return /^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)\s*$/m.test(entry);
}
