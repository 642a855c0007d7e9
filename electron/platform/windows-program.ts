import { join } from 'node:path';
import type { Environment } from '../../shared/locations.ts';

/** One of Windows' own programs. By its name alone, Windows would look in the working folder first. */
export function windowsProgram(name: string, { SystemRoot = 'C:\\Windows' }: Environment): string {
  return join(SystemRoot, 'System32', `${name}.exe`);
}

/** Quotes each argument as Windows programs read it: backslashes count double only before a quote. */
export function windowsCommandLine(args: string[]): string {
  return args
    .map((argument) => `"${argument.replaceAll(/(\\*)("|$)/g, '$1$1$2').replaceAll('"', '\\"')}"`)
    .join(' ');
}
