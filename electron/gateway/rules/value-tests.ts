// The tests that need nothing but one value.
import { stringify } from 'safe-stable-stringify';
import { valueAt } from '../../../shared/json-pointer.ts';
import { whatSqlDoes } from '../sql/reads-only.ts';
import { found, type Finding } from './finding.ts';
import { textMatcher } from './globs.ts';

const PLAIN_NUMBER = /^-?\d{1,300}(\.\d+)?$/;
const ADDRESS = /^(?:[^<>@]*<([^\s<>@"]+@[^\s<>@"]+)>|([^\s<>@"]+@[^\s<>@"]+))$/;
const WEB_SCHEME = /^(https?|wss?):$/;

/** A source may take `"1"` for `1`, or a list of one for its item. */
export function isEqual(wanted: unknown, actual: unknown): Finding {
  if (stringify(actual) === stringify(wanted)) return 'yes';
  const isPlain = typeof wanted !== 'object';
  return isPlain &&
    [actual].flat().some((item) => `${stringify(item)}`.replaceAll('"', '') === String(wanted as string))
    ? 'doubt'
    : 'no';
}

/** NaN unless it is a number, or text that can be read as one in only one way. */
export function numberIn(value: unknown): number {
  if (typeof value === 'string') return PLAIN_NUMBER.test(value.trim()) ? Number(value) : Number.NaN;
  return Number.isFinite(value) ? (value as number) : Number.NaN;
}

export function isBelow(limit: number, actual: unknown): Finding {
  const amount = numberIn(actual);
  return Number.isNaN(amount) ? 'doubt' : found(amount < limit);
}

/** NaN if a field is missing or negative, since one such item could hide the others. */
export function totalOf(fields: string[], items: unknown[]): number {
  const factorOf = (item: unknown, field: string): number => {
    const factor = numberIn(valueAt(item, [field]));
    return factor < 0 ? Number.NaN : factor;
  };
  return items.reduce<number>(
    (sum, item) => sum + fields.reduce((product, field) => product * factorOf(item, field), 1),
    0,
  );
}

/** `host` may have a port, or begin with `*.` for what lies below it. */
export function isOnHost(host: string, text: string): Finding[] {
  const url = URL.parse(text);
  const wanted = URL.parse(`none://${host.replace('*.', '')}`);
  const name = URL.parse(`http://${wanted?.hostname}`)?.hostname;
  if (!url || !wanted || !WEB_SCHEME.test(url.protocol)) return ['doubt'];
  const actual = url.hostname.replace(/\.$/, '');
  const port = url.port || (/^(https|wss):$/.test(url.protocol) ? '443' : '80');
  const isThere =
    (host.startsWith('*.') ? actual.endsWith(`.${name}`) : actual === name) && (wanted.port || port) === port;
  // Programs disagree on where such an address leads, or it may be a list of several.
  const isOdd = /[\s\\]|^[^/]*\/\/[^/?#]*[@%]|[,;]\w+:\/\//.test(text) || !/^\w+:\/\/[^/]/.test(text);
  return isOdd ? [found(isThere), 'doubt'] : [found(isThere)];
}

/** A finding for each address in a list such as `Ann <ann@a.example>, bo@b.example`. */
export function addressesMatch(glob: string, text: string): Finding[] {
  const fits = textMatcher(glob.toLowerCase());
  return text
    .split(/[,;\n]/)
    .filter((part) => part.trim() !== '')
    .map((part) => {
      const [, named, bare] = ADDRESS.exec(part.trim().slice(0, 1000)) ?? [];
      const address = named ?? bare;
      return address === undefined || part.length > 1000 || address.includes('/')
        ? 'doubt'
        : fits(address.toLowerCase());
    });
}

export function onlyReads(sql: string): Finding {
  const does = whatSqlDoes(sql);
  return does === 'unknown' ? 'doubt' : found(does === 'reads');
}
