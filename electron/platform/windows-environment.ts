import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { SECOND } from '../../shared/limits.ts';
import type { Environment } from '../../shared/locations.ts';
import { windowsProgram } from './windows-program.ts';

const KEYS = ['HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment', 'HKCU\\Environment'];
const VALUE_LINE = /^ {4}(.+?) {4}REG_(?:EXPAND_)?SZ {4}(.*)$/gm;

/** What `reg query` prints for both keys. It writes in its console's code page, so that is set to UTF-8 first. */
function queryRegistry(own: Environment): Promise<string> {
  const cmd = windowsProgram('cmd', own);
  const script = ['chcp 65001 >nul', ...KEYS.map((key) => `reg query "${key}"`)].join(' & ');
  const options = {
    // Where it looks first for the other two programs.
    cwd: dirname(cmd),
    windowsHide: true,
    windowsVerbatimArguments: true,
    timeout: 5 * SECOND,
  };
  return new Promise((resolve) =>
    execFile(cmd, ['/d', '/s', '/c', `"${script}"`], options, (_error, output) => resolve(output)),
  );
}

/**
 * Adds the stored folders to PATH, and the stored variables that Nova lacks. The user's come after the system's.
 * @internal Exported for its test.
 */
export function withStoredVariables(own: Environment, listing: string): Environment {
  const stored = [...listing.matchAll(VALUE_LINE)].map(([, name = '', value = '']) => [name, value] as const);
  const upper = <Value>([name, value]: readonly [string, Value]): [string, Value] => [
    name.toUpperCase(),
    value,
  ];
  const isPath = ([name]: readonly [string, unknown]): boolean => name.toUpperCase() === 'PATH';
  const present = new Map(Object.entries(own).map(upper));
  const known = new Map([...stored.map(upper), ...present]);
  const expandOnce = (text: string): string =>
    text.replaceAll(/%([^%;]+)%/g, (whole, name: string) => known.get(name.toUpperCase()) ?? whole);
  // A folder may name a variable that names another.
  const expand = (text: string): string => expandOnce(expandOnce(text));
  const paths = [present.get('PATH') ?? '', ...stored.filter(isPath).map(([, value]) => expand(value))];
  // A value that did not arrive as UTF-8 would be worse than none.
  const added = stored.map(upper).filter(([name, value]) => !present.has(name) && !value.includes('\uFFFD'));
  return {
    ...Object.fromEntries(added.map(([name, value]) => [name, expand(value)])),
    // Windows spells it `Path`, and a second spelling would hide a server's own setting.
    ...Object.fromEntries(Object.entries(own).filter((entry) => !isPath(entry))),
    PATH: [...new Set(paths.flatMap((path) => path.split(';')))].filter(Boolean).join(';'),
  };
}

/** Installers change the variables in the registry, which a program that is already running does not see. */
export async function readWindowsEnvironment(own: Environment): Promise<Environment> {
  return withStoredVariables(own, await queryRegistry(own).catch(() => ''));
}
