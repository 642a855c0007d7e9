import { expect, test } from 'vitest';
import { readWindowsEnvironment, withStoredVariables } from './windows-environment.ts';

const own = {
  Path: 'C:\\venv;C:\\Windows',
  SystemRoot: 'C:\\Windows',
  USERPROFILE: 'C:\\Users\\Büro',
  Temp: 'T',
};
const listing = [
  '',
  'HKEY_LOCAL_MACHINE\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment',
  '    Path    REG_EXPAND_SZ    %SYSTEMROOT%;C:\\Program Files\\nodejs\\;',
  '    TEMP    REG_EXPAND_SZ    %SystemRoot%\\TEMP',
  '    NODE_EXTRA_CA_CERTS    REG_SZ    C:\\firm.pem',
  '    VOLTA_HOME    REG_SZ    C:\\B\uFFFDro',
  '    JAVA_HOME    REG_SZ    C:\\old',
  '',
  'HKEY_CURRENT_USER\\Environment',
  '    PATH    REG_EXPAND_SZ    %Java_Home%\\bin;%UNSET%\\bin',
  '    Java_Home    REG_EXPAND_SZ    %USERPROFILE%\\jdk',
  '',
].join('\r\n');

test('adds what has been installed since the start, and keeps what Nova was started with', () => {
  expect(withStoredVariables(own, listing)).toEqual({
    PATH: 'C:\\venv;C:\\Windows;C:\\Program Files\\nodejs\\;C:\\Users\\Büro\\jdk\\bin;%UNSET%\\bin',
    NODE_EXTRA_CA_CERTS: 'C:\\firm.pem',
    JAVA_HOME: 'C:\\Users\\Büro\\jdk',
    SystemRoot: 'C:\\Windows',
    USERPROFILE: 'C:\\Users\\Büro',
    Temp: 'T',
  });
});

test('adds nothing when the registry cannot be read', async () => {
  const SystemRoot = import.meta.dirname;
  expect(await readWindowsEnvironment({ Path: 'C:\\venv', SystemRoot })).toEqual({
    PATH: 'C:\\venv',
    SystemRoot,
  });
});
