import { expect, test } from 'vitest';
import { dataFolders } from './locations.ts';

test('on Windows the data is outside AppData, wherever that is', () => {
  expect(dataFolders('win32', { APPDATA: 'D:\\Roaming' }, 'C:\\Users\\me')).toEqual({
    current: 'C:\\Users\\me\\.nova-gateway',
    former: 'D:\\Roaming\\Nova',
    packages: 'C:\\Users\\me\\AppData\\Local\\Packages',
  });
});

test('on macOS the data is in a folder that no other app has', () => {
  expect(dataFolders('darwin', {}, '/Users/me')).toEqual({
    current: '/Users/me/Library/Application Support/Nova Gateway',
    former: '/Users/me/Library/Application Support/Nova',
  });
});

test('on Linux the data is where it has always been', () => {
  expect(dataFolders('linux', {}, '/home/me')).toEqual({ current: '/home/me/.config/Nova' });
  expect(dataFolders('linux', { XDG_CONFIG_HOME: '/settings' }, '/home/me')).toEqual({
    current: '/settings/Nova',
  });
});
