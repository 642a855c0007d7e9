// The tests on paths. For a server elsewhere there is only the text. For a local one, a path is also where it leads.
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LONGEST_PATH } from '../files/named-paths.ts';
import { found, unsure, type Finding } from './finding.ts';
import { followLinks } from './real-paths.ts';

const WINDOWS_PATH = /^([A-Za-z]:|\\)/;

/** Names that a server, a shell or Windows might resolve to somewhere else. */
const DOUBTFUL_NAMES = [
  /^\.[.?[]/,
  /[\p{C}/\\]/u,
  // Encodings, variables, wildcards and shell syntax.
  /%[\da-f]{2}|%\w+%|\$[({]|[`*<>|;"]|&&|\{.*,/i,
  // Windows drops a trailing dot or space. The other endings could separate the paths of a list.
  /[\s.,':&]$/,
];
/** Data streams and devices. */
const DOUBTFUL_ON_WINDOWS = /:|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** One path of a call. */
export interface CallPath {
  /** As the call has it. */
  written: string;
  /** What a call on it may touch: for a link, the link and its target. Empty if that cannot be told. */
  places: string[];
  /** It may lead somewhere else too. Undefined for a server elsewhere, where the names in `written` decide. */
  isDoubtful?: boolean;
  /** It came as a URL, which a server may also take for a relative path. */
  isUrl?: boolean;
}

/** The path's root (a drive or its leading slashes), then each name in it. */
function namesIn(path: string, windows = WINDOWS_PATH.test(path)): string[] {
  const spelled = windows ? path.replaceAll('\\', '/').replace(/[A-Z]/g, (c) => c.toLowerCase()) : path;
  const root = /^([a-z]:)?\/*/.exec(spelled)?.[0] ?? '';
  const names = spelled.slice(root.length).split('/');
  return [root, ...names.filter((name) => name !== '' && name !== '.')];
}

function isPlainName(name: string, windows: boolean): boolean {
  // Full-width dots and slashes turn into real ones on their way through some systems.
  const folded = name.normalize('NFKC');
  return (
    !DOUBTFUL_NAMES.some((doubt) => doubt.test(folded)) && !(windows && DOUBTFUL_ON_WINDOWS.test(folded))
  );
}

/** `trusted` is how many of its leading names the person has written themselves. */
function isDoubtful({ written, isDoubtful: isKnownToBe }: CallPath, trusted = 1): boolean {
  const windows = WINDOWS_PATH.test(written);
  return (
    isKnownToBe ??
    namesIn(written)
      .slice(trusted)
      .some((name) => !isPlainName(name, windows))
  );
}

/** In `file:///srv/a` the path is what follows. Under another scheme, that is relative to somewhere unknown. */
export function remotePath(text: string): CallPath {
  const written = /^file:\/\//i.test(text)
    ? text.replace(/^file:\/\/[^/]*(\/(?=[a-z]:))?/i, '').replaceAll('%20', ' ')
    : text.replace(/^[a-z][a-z\d+.-]+:\/\/+/i, '');
  return written.length > LONGEST_PATH
    ? unknownPath()
    : { written, places: [written], isUrl: written !== text };
}

export function unknownPath(written = ''): CallPath {
  return { written, places: [], isDoubtful: true };
}

/** A relative or `~` path means whatever the server takes it to mean. */
export function localPath(written: string): CallPath {
  try {
    const path = /^file:/i.test(written) ? fileURLToPath(written) : written;
    if (!isAbsolute(path) || path.length > LONGEST_PATH) return unknownPath(path.slice(-LONGEST_PATH));
    const plain = resolve(path);
    const target = followLinks(plain);
    const entry = join(followLinks(dirname(plain)).path, basename(plain));
    const isOdd = target.missing.some((name) => !isPlainName(name, WINDOWS_PATH.test(plain)));
    const goesUp = path.split(/[\\/]/).includes('..');
    return {
      written: plain,
      places: [...new Set([target.path, entry])],
      isDoubtful: isOdd || goesUp,
      isUrl: path !== written,
    };
  } catch {
    return unknownPath(written.slice(-LONGEST_PATH));
  }
}

function startsWith(names: string[], start: string[], same: (name: string) => string): boolean {
  return start.every((name, at) => names[at] !== undefined && same(name) === same(names[at]));
}

function placeUnder(folder: string, place: string): Finding {
  const windows = WINDOWS_PATH.test(folder);
  const [start, names] = [namesIn(folder, windows), namesIn(place, windows)];
  if (startsWith(names, start, (name) => name)) return 'yes';
  // Some systems ignore case and the form of accents, and a relative path may start anywhere.
  const mayBe = startsWith(names, start, (name) => name.normalize().toLowerCase().replace(/^\/+$/, '/'));
  return mayBe || !names[0]?.endsWith('/') ? 'doubt' : 'no';
}

function asFarAsSure({ isUrl }: CallPath, findings: Finding[]): Finding[] {
  return isUrl ? findings.flatMap(unsure) : findings;
}

/** A finding for each place. `folder` is a real path if the server is local. */
export function pathUnder(folder: string, path: CallPath): Finding[] {
  const findings = path.places.map((place) => placeUnder(folder, place));
  if (!isDoubtful(path, findings.includes('yes') ? namesIn(folder).length : 1))
    return asFarAsSure(path, findings);
  // Only where links were followed is the first reading sure enough to deny on.
  return path.isDoubtful ? [...findings, 'doubt'] : ['doubt'];
}

/** A finding for the path as it is written, and for each place. */
export function pathMatches(fits: (path: string) => Finding, path: CallPath): Finding[] {
  const spellings = [...new Set([path.written, ...path.places])].map((spelling) =>
    (WINDOWS_PATH.test(spelling) ? spelling.replaceAll('\\', '/') : spelling)
      .replaceAll(/(?<=.)\/+(\.\/+)*/g, '/')
      .replace(/^\.\/|(?<=.)\/\.?$/g, ''),
  );
  const findings = spellings.map((spelling) => (spelling === '' ? found(false) : fits(spelling)));
  if (!isDoubtful(path)) return asFarAsSure(path, findings);
  // With nowhere known, a name that does not fit says nothing.
  return [...(path.places.length > 0 ? findings : findings.filter((it) => it === 'yes')), 'doubt'];
}
