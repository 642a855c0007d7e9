import { stringify } from 'safe-stable-stringify';
import type { Condition } from '../contract/rules.ts';
import { pointerKeys, valueAt } from '../json-pointer.ts';
import type { JsonObject } from '../json.ts';

const WINDOWS_PATH = /^([A-Za-z]:|\\)/;

/** Path segments that a server, a shell or Windows might resolve to somewhere outside the folder. */
const DOUBTFUL_NAMES = [
  /\.\./,
  /[\p{C}/\\]/u,
  // Encodings, variables, wildcards, data streams and shell syntax.
  /[%$`*?{}<>|&;:"]|^\.\[/,
  // Windows drops a trailing dot or space. The other endings could separate the paths of a list.
  /[\s.,']$/,
  /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i,
];

/** Whether a standing rule covers these arguments. When in doubt it does not, so the person is asked. */
export function meetsConditions(conditions: readonly Condition[], args: JsonObject): boolean {
  return conditions.every((condition) => {
    const actual = valueAt(args, pointerKeys(condition.argument) ?? [condition.argument]);
    return actual !== undefined && holds(condition, actual);
  });
}

function holds(condition: Condition, actual: unknown): boolean {
  if (condition.test === 'equals') return stringify(actual) === stringify(condition.value);
  if (condition.test === 'below') return Number.isFinite(actual) && (actual as number) < condition.value;
  const paths: unknown[] = Array.isArray(actual) ? actual : [actual];
  return (
    paths.length > 0 && paths.every((path) => typeof path === 'string' && isUnder(condition.value, path))
  );
}

/** Compares the text alone: the path may be on another computer, so links cannot be followed. */
function isUnder(folder: string, path: string): boolean {
  const windows = WINDOWS_PATH.test(folder);
  const folderNames = namesIn(folder, windows);
  const pathNames = namesIn(path, windows);
  return (
    folderNames.every((name, index) => name === pathNames[index]) &&
    pathNames.slice(folderNames.length).every(isPlainName)
  );
}

/** The path's root (a drive or its leading slashes), then each name in it. */
function namesIn(path: string, windows: boolean): string[] {
  const spelled = windows ? path.replaceAll('\\', '/').replace(/[A-Z]/g, (c) => c.toLowerCase()) : path;
  const root = /^([a-z]:)?\/*/.exec(spelled)?.[0] ?? '';
  const names = spelled.slice(root.length).split('/');
  return [root, ...names.filter((name) => name !== '' && name !== '.')];
}

function isPlainName(name: string): boolean {
  // Full-width dots and slashes turn into real ones on their way through some systems.
  const folded = name.normalize('NFKC');
  return !DOUBTFUL_NAMES.some((doubt) => doubt.test(folded));
}
