import { expect, test } from 'vitest';
import { isInPassingPlace } from './installation.ts';

const inApp = (folder: string) => `${folder}/Nova Gateway.app/Contents/Resources/app.asar/dist/main.js`;

test.each([
  [inApp('/Volumes/Nova Gateway 0.2.0-arm64'), true],
  [inApp('/private/var/folders/x1/T/AppTranslocation/6F1C/d'), true],
  [inApp('/Applications'), false],
  [inApp('/Users/me/Tools'), false],
  [inApp('/Volumes/Second disk/Applications'), false],
  ['/Volumes/Second disk/nova/dist/main.js', false],
])('on macOS, %s is in a passing place: %s', (file, isPassing) => {
  expect(isInPassingPlace('darwin', file)).toBe(isPassing);
  expect(isInPassingPlace('linux', file)).toBe(false);
});
