import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Arch, Packager, Platform } from 'electron-builder';
import { expect, test } from 'vitest';
import config from '../../build/electron-builder.js';
import { root } from '../../build/setup.js';
import manifest from '../../package.json' with { type: 'json' };
import { binaryIn } from './unpacked-app.ts';

const read = (file: string) => readFileSync(join(root, file), 'utf8');

/** The builder's own packager for a system, which says what it would name things. */
async function packagerFor(platform: Platform) {
  const packager: any = new Packager({ projectDir: root, config });
  await packager.validateConfig();
  return packager.createHelper(platform);
}

test.each([Arch.x64, Arch.arm64])('the binary is looked for where the builder puts it (%i)', async (arch) => {
  const [mac, windows, linux] = await Promise.all(
    [Platform.MAC, Platform.WINDOWS, Platform.LINUX].map(packagerFor),
  );
  const macName = mac.appInfo.productFilename;
  expect(['darwin', 'win32', 'linux'].map((platform) => binaryIn(root, platform, Arch[arch]))).toEqual([
    join(mac.computeAppOutDir(root, arch), `${macName}.app/Contents/MacOS`, macName),
    join(windows.computeAppOutDir(root, arch), `${windows.appInfo.productFilename}.exe`),
    join(linux.computeAppOutDir(root, arch), linux.executableName),
  ]);
});

test.each([
  ['darwin', 'nova'],
  ['linux', 'nova'],
  ['win32', 'nova.cmd'],
])('on %s the command runs the binary', (platform, command) => {
  expect(read(`build/command/${command}`)).toContain(basename(binaryIn(root, platform, 'x64')));
});

test("the Mac app does not replace Panic's Nova.app, and keeps the name that its keychain item has", () => {
  expect(config.mac.executableName).toBe('Nova Gateway');
  expect(manifest.productName).toBe('Nova');
  expect(config).not.toHaveProperty('extraMetadata.productName');
  expect(config.appId).toBe('app.nova.desktop');
});

test.each([
  ['automation.apple-events', ['AppleEvents']],
  [
    'personal-information.calendars',
    ['Calendars', 'CalendarsFullAccess', 'Reminders', 'RemindersFullAccess'],
  ],
  ['personal-information.addressbook', ['Contacts']],
  ['personal-information.photos-library', ['PhotoLibrary']],
])('a server under the signed Mac app may ask for %s', (entitlement, uses) => {
  for (const file of [config.mac.entitlements, config.mac.entitlementsInherit])
    expect(read(file).replaceAll(/\s/g, '')).toContain(`<key>com.apple.security.${entitlement}</key><true/>`);
  for (const use of uses) expect(config.mac.extendInfo[`NS${use}UsageDescription`]).toMatch(/^A tool .+\.$/);
});
