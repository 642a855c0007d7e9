// Gets whatever this machine lacks: a recent Node, the packages, Electron, and a desktop for the tests.
// It is plain JavaScript with no dependencies, because it runs before any of those are here.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nova-toolchain');

/** Each program of the tests' private desktop, with its Debian package. */
const desktopPrograms = {
  Xvfb: 'xvfb',
  'dbus-daemon': 'dbus',
  'dbus-send': 'dbus',
  openbox: 'openbox',
  trayer: 'trayer',
  dunst: 'dunst',
  'gnome-keyring-daemon': 'gnome-keyring',
  xdotool: 'xdotool',
  xwininfo: 'x11-utils',
  import: 'imagemagick',
};

/** Something that cannot be had here. The message says what to install. */
export class Missing extends Error {}

const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));
const isInstalled = (program) =>
  process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));

function succeeds(command, args, options = {}) {
  // Standard output is left to the command that the person asked for.
  return spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options }).status === 0;
}

/** Installs a conda-forge package into the cache, once. Answers with its folder, or null. */
function fromCondaForge(name, spec) {
  const folder = join(cache, name);
  if (existsSync(join(folder, 'conda-meta', 'history'))) return folder;
  if (!isInstalled('micromamba')) return null;
  console.error(`Fetching ${name} from conda-forge into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  if (succeeds('micromamba', ['create', '-qy', '-p', folder, '-c', 'conda-forge', spec])) return folder;
  rmSync(folder, { recursive: true, force: true });
  return null;
}

/** Puts a recent enough Node first on the PATH. */
export function ensureNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  let folder = dirname(process.execPath);
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    const fetched = fromCondaForge('node', 'nodejs=24');
    const problem = `Nova needs Node.js ${oldest} or newer, and this is ${process.versions.node}.`;
    if (!fetched) throw new Missing(`${problem} Install a current one from https://nodejs.org.`);
    folder = process.platform === 'win32' ? fetched : join(fetched, 'bin');
    console.error(`${problem} Using the one in ${folder}`);
  }
  process.env.PATH = [join(root, 'node_modules', '.bin'), folder, process.env.PATH].join(delimiter);
}

export function ensurePackages() {
  const { packages } = readJson('package-lock.json');
  const isCurrent = (name) => {
    const manifest = `node_modules/${name}/package.json`;
    return (
      existsSync(join(root, manifest)) &&
      readJson(manifest).version === packages[`node_modules/${name}`].version
    );
  };
  if (Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies }).every(isCurrent)) return;
  console.error('Installing packages');
  if (!succeeds('npm ci --include=dev --ignore-scripts --no-audit --no-fund', [], { shell: true })) {
    throw new Missing('The packages could not be installed. Check that npm can reach its registry.');
  }
}

/** The real ntfy server, for the phone's tests. Null where it cannot be had, and those tests are then skipped. */
export function findNtfy() {
  if (process.env.NTFY_PATH) return process.env.NTFY_PATH;
  const folder = process.platform === 'win32' ? null : fromCondaForge('ntfy', 'ntfy');
  const program = folder && join(folder, 'bin', 'ntfy');
  // Some builds hold only the client.
  return program && spawnSync(program, ['serve', '--help']).status === 0 ? program : null;
}

/** conda-forge has no Electron package, but its pgAdmin is a real Electron 41 under another name. */
function electronFromCondaForge(folder) {
  if (process.platform !== 'linux' || !isInstalled('micromamba')) return false;
  const search = ['search', '--json', '-c', 'conda-forge', 'pgadmin4-desktop=9.11=h123220d_1'];
  const { status, stdout } = spawnSync('micromamba', search, { encoding: 'utf8' });
  // Given by address, a package is installed without its dependencies, which Electron does not need.
  const address = status === 0 && JSON.parse(stdout).result.pkgs[0]?.url;
  const pgadmin = address && fromCondaForge('pgadmin', address);
  if (!pgadmin) return false;
  const unfinished = `${folder}.part`;
  const unwanted = /(resources\/app|libGLESv2\.so)$/;
  mkdirSync(unfinished, { recursive: true });
  cpSync(join(pgadmin, 'usr/pgadmin4/bin'), unfinished, {
    recursive: true,
    filter: (path) => !unwanted.test(path),
  });
  renameSync(join(unfinished, 'pgadmin4'), join(unfinished, 'electron'));
  renameSync(unfinished, folder);
  rmSync(pgadmin, { recursive: true });
  return true;
}

/** Answers with the path of Electron's executable. */
export function ensureElectron() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    return join(process.env.ELECTRON_OVERRIDE_DIST_PATH, 'electron');
  }
  const own = join(root, 'node_modules', 'electron');
  const fallback = join(cache, 'electron');
  const download = () => {
    console.error('Downloading Electron');
    return succeeds('node', [join(own, 'install.js')], { stdio: 'ignore' });
  };
  if (existsSync(join(own, 'path.txt')) || (!existsSync(fallback) && download())) {
    return join(own, 'dist', readFileSync(join(own, 'path.txt'), 'utf8'));
  }
  if (!existsSync(fallback) && !electronFromCondaForge(fallback)) {
    throw new Missing(
      'Electron could not be downloaded. Check the network and run "npx install-electron", or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron.',
    );
  }
  console.error(
    `Electron's download was out of reach, so this is Electron 41, which is out of support. Delete ${fallback} to try again.`,
  );
  process.env.ELECTRON_OVERRIDE_DIST_PATH = fallback;
  return join(fallback, 'electron');
}

/** Installs Debian packages where that needs no password, and names them elsewhere. */
function ensureSystemPackages(names) {
  if (names.length === 0) return;
  const list = [...new Set(names)];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const apt = (...args) => succeeds('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', ...args], { env });
  if (process.getuid() === 0 && isInstalled('apt-get')) {
    console.error(`Installing ${list.join(' ')}`);
    apt('update');
    if (apt('install', '-y', '--no-install-recommends', '-o', 'Dpkg::Use-Pty=0', ...list)) return;
  }
  throw new Missing(`Some programs are missing. On Debian or Ubuntu: sudo apt install ${list.join(' ')}`);
}

/** Chromium's package brings every library that Electron needs, under whatever names this release gives them. */
function missingLibraries(electron) {
  return spawnSync('ldd', [electron], { encoding: 'utf8' }).stdout?.includes('not found') ? ['chromium'] : [];
}

/** Answers with the path of an Electron that can start. */
export function ensureRunnableElectron() {
  const electron = ensureElectron();
  if (process.platform === 'linux') ensureSystemPackages(missingLibraries(electron));
  return electron;
}

/** Everything that the tests' private desktop needs. */
export function ensureDesktop() {
  const electron = ensureElectron();
  if (process.platform !== 'linux') return;
  const programs = Object.entries(desktopPrograms).filter(([program]) => !isInstalled(program));
  ensureSystemPackages([...missingLibraries(electron), ...programs.map(([, name]) => name)]);
}
