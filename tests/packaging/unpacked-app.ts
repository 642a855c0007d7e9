import { join } from 'node:path';

/** Where electron-builder leaves the app's binary, within its output folder. It does not name x64. */
export function binaryIn(output: string, platform: string, arch: string): string {
  const suffix = arch === 'x64' ? '' : `-${arch}`;
  if (platform === 'darwin')
    return join(output, `mac${suffix}`, 'Nova Gateway.app/Contents/MacOS/Nova Gateway');
  if (platform === 'win32') return join(output, `win${suffix}-unpacked`, 'Nova.exe');
  return join(output, `linux${suffix}-unpacked`, 'nova-desktop');
}
