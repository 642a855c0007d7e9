import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const unpackedElectron = process.env.ELECTRON_OVERRIDE_DIST_PATH;
const command = (file) => [{ from: `build/command/${file}`, to: `bin/${file}` }];

const filesFor = (platform) => [
  'dist',
  'docs/*.md',
  'build/icons/{app,tray}/*.png',
  'LICENSE',
  '!dist/{types,client.js}',
  // Zod is bundled, and a dependency only for the client's types. SQLite comes compiled.
  '!node_modules/{zod,node-addon-api}/**',
  '!node_modules/better-sqlite3/{deps,src,build}/**',
  `!node_modules/better-sqlite3/prebuilds/!(${platform}-*)`,
];

/** macOS asks in Nova's name for what a tool server wants, and refuses in silence if Nova gives no reason. */
const usageDescriptions = Object.fromEntries(
  Object.entries({
    AppleEvents: 'control another app',
    Calendars: 'use your calendars',
    CalendarsFullAccess: 'use your calendars',
    CalendarsWriteOnlyAccess: 'add to your calendars',
    Reminders: 'use your reminders',
    RemindersFullAccess: 'use your reminders',
    Contacts: 'use your contacts',
    PhotoLibrary: 'use your photos',
    DesktopFolder: 'use files on your desktop',
    DocumentsFolder: 'use your documents',
    DownloadsFolder: 'use your downloads',
    RemovableVolumes: 'use files on a removable disk',
    NetworkVolumes: 'use files on a network disk',
    LocalNetwork: 'reach a device on your network',
  }).map(([name, wish]) => [`NS${name}UsageDescription`, `A tool that you added to Nova wants to ${wish}.`]),
);

/** @type {import('electron-builder').Configuration} */
export default {
  appId: 'app.nova.desktop',
  artifactName: 'Nova-${version}-${os}-${arch}.${ext}',
  directories: { output: 'release' },
  // SQLite's addon is built on Node-API, so the same file loads in Node and in Electron.
  npmRebuild: false,
  electronLanguages: ['en', 'en-US'],
  publish: null,
  ...(unpackedElectron && {
    electronDist: unpackedElectron,
    electronVersion: readFileSync(join(unpackedElectron, 'version'), 'utf8').trim(),
  }),
  electronFuses: {
    // The bridge and the `nova` command run on the app's binary.
    runAsNode: true,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    grantFileProtocolExtraPrivileges: false,
    // Nova keeps no cookies, and encrypting them would ask the keychain at every start.
    enableCookieEncryption: false,
    resetAdHocDarwinSignature: true,
  },
  // Signed when CSC_LINK is set, and notarized when APPLE_ID and its companions are.
  mac: {
    // Nova.app is Panic's editor. The product's name stays, because the keychain's item is named after it.
    executableName: 'Nova Gateway',
    files: filesFor('darwin'),
    target: [{ target: 'dmg', arch: ['arm64', 'x64'] }],
    icon: 'build/icons/mac.png',
    category: 'public.app-category.productivity',
    extendInfo: { LSUIElement: true, ...usageDescriptions },
    hardenedRuntime: true,
    entitlements: 'build/entitlements.plist',
    entitlementsInherit: 'build/entitlements.plist',
    extraResources: command('nova'),
  },
  win: {
    files: filesFor('win32'),
    target: 'nsis',
    icon: 'build/icons/app/256x256.png',
    extraResources: command('nova.cmd'),
  },
  linux: {
    files: filesFor('linux'),
    target: ['AppImage', 'deb', 'tar.gz'],
    // `nova` is the command.
    executableName: 'nova-desktop',
    icon: 'build/icons/app',
    category: 'Utility',
    maintainer: 'The Nova contributors',
    extraResources: command('nova'),
  },
  // The default would turn Chromium's sandbox off everywhere.
  appImage: { executableArgs: [] },
  deb: { fpm: [`${join(import.meta.dirname, 'command', 'nova-deb')}=/usr/bin/nova`] },
};
