import { join } from 'node:path';
import type { Environment } from '../../shared/locations.ts';

/** One of Windows' own programs. By its name alone, Windows would look in the working folder first. */
export function windowsProgram(name: string, { SystemRoot = 'C:\\Windows' }: Environment): string {
  return join(SystemRoot, 'System32', `${name}.exe`);
}
