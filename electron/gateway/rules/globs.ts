import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import { escapeGlob } from '../../../shared/rules/ready-made.ts';
import { found, unsure, type Finding } from './finding.ts';
import { followLinks } from './real-paths.ts';

const LONGEST_TEXT = 8192;

type Matcher = (text: string) => Finding;

/** Brackets, bars and a leading `!` are ordinary characters in a name, and not a regular expression's. */
function compile(glob: string, nocase: boolean): RegExp {
  const literal = glob.replaceAll(/\\.|[()|+"]/g, (part) => (part.length === 1 ? `\\${part}` : part));
  return picomatch.makeRe(literal, { dot: true, nonegate: true, noextglob: true, windows: false, nocase });
}

const matchers = new LRUCache<string, Matcher>({
  max: 500,
  memoMethod(glob) {
    const [exact, loose] = [compile(glob, false), compile(glob, true)];
    return (text) => {
      if (text.length > LONGEST_TEXT || /[\p{Cc}\p{Zl}\p{Zp}]/u.test(text)) return 'doubt';
      // Many systems ignore case.
      return exact.test(text) || !loose.test(text) ? found(exact.test(text)) : 'doubt';
    };
  },
});

export function textMatcher(glob: string): Matcher {
  return matchers.memo(glob);
}

/** Outside a path, people expect `*` to cross slashes and lines. */
export function textMatches(glob: string, text: string): Finding[] {
  const flat = (it: string): string => it.replaceAll('/', '∕').replaceAll(/[\t\r\n]/g, ' ');
  if (textMatcher(glob)(text) === 'yes') return ['yes'];
  return unsure(textMatcher(flat(glob))(flat(text)));
}

/** A path's glob as people type it: `~/a` is at home, `./a` is `a`, and a bare name or `a/` takes what is inside. */
export function spelledOut(typed: string, home: string | null): string {
  const glob = /^[a-z]:\\/i.test(typed) ? typed.replaceAll('\\', '/') : typed.replace(/^\.\//, '');
  const whole = glob.endsWith('/') || !/[*?[{]/.test(glob) ? `${glob.replace(/\/$/, '')}/**` : glob;
  return home === null ? whole : whole.replace(/^~(?=\/)/, () => escapeGlob(home.replaceAll('\\', '/')));
}

/** The glob with the links in its leading folders followed. */
function throughLinks(glob: string): string {
  const { base, glob: rest } = picomatch.scan(glob, { unescape: true });
  try {
    const real = escapeGlob(followLinks(base).path.replaceAll('\\', '/'));
    return rest ? `${real.replace(/\/$/, '')}/${rest}` : real;
  } catch {
    return glob;
  }
}

/** A glob that does not begin at a root fits in any folder, so `*.pem` means what `**` before it would. */
export function pathMatcher(glob: string, isLocal: boolean): Matcher {
  if (!/^([a-z]:)?\//i.test(glob)) return textMatcher(glob.startsWith('**/') ? glob : `**/${glob}`);
  const both = [glob, ...(isLocal ? [throughLinks(glob)] : [])].map(textMatcher);
  return (path) => both.map((fits) => fits(path)).find((finding) => finding !== 'no') ?? 'no';
}
