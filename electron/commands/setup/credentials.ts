import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import { looksLikeCredential, urlHoldsCredential } from '../../../shared/servers/credential-hints.ts';
import type { Setup } from './setup-file.ts';

export type SourceEntry = Setup['toolServers'][number] | Setup['apis'][number];

/** Where a value is in a source. `label` is its header, its variable or the argument before it. */
export interface Slot {
  field: 'auth' | 'headers' | 'env' | 'args';
  key: string;
  label: string;
}

export const WITHHELD = 'WITHHELD';
const URL_FIELDS = ['url', 'baseUrl', 'documentUrl'] as const;

const HARMLESS_NAME =
  /^(accept(-language)?|content-type|user-agent|node_env|lang|tz|path|(.*[_-])?(log[_-]level|region|version))$/i;
const HARMLESS_VALUE =
  /^(|true|false|yes|no|on|off|\d{1,3}|(~|\.{1,2}|[a-z]:)[/\\].*|\/[\w. -]{1,20}(\/[\w. -]{1,20})*\/?)$/i;

/** Any header or variable may be a credential, so only plainly harmless ones are exported. */
export function mayBeCredential({ field, label }: Slot, text: string): boolean {
  if (looksLikeCredential(label, text) || urlHoldsCredential(text)) return true;
  return field !== 'args' && !HARMLESS_NAME.test(label) && !HARMLESS_VALUE.test(text);
}

/** A URL cannot refer to a stored secret, so parts that look like credentials become `WITHHELD`. */
export function withheldUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !urlHoldsCredential(text)) return text;
  const hidden = (name: string, part: string): string => (looksLikeCredential(name, part) ? WITHHELD : part);
  if (url.password) url.password = WITHHELD;
  url.pathname = url.pathname.replace(/[^/]+/g, (segment) => hidden('', segment));
  url.search = new URLSearchParams(
    [...url.searchParams].map(([name, value]) => [name, hidden(name, value)]),
  ).toString();
  url.hash = '';
  return url.href;
}

export function mapUrls<Entry extends object>(
  entry: Entry,
  change: (url: string, field: string) => string,
): Entry {
  const fields = Object.entries(entry).map(([field, value]: [string, unknown]) => {
    const isUrl = typeof value === 'string' && URL_FIELDS.some((name) => name === field);
    return [field, isUrl ? change(value, field) : value];
  });
  return Object.fromEntries(fields) as Entry;
}

/** The same source with every value that is, or could be, a secret passed through `change`. */
export function mapSecrets<Entry extends SourceEntry>(
  source: Entry,
  change: (value: TextOrSecret, slot: Slot) => TextOrSecret,
): Entry {
  const record = (field: 'headers' | 'env', values: Record<string, TextOrSecret>): object =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, change(value, { field, key, label: key })]),
    );
  const auth = Object.entries(source.auth).map(([key, secretId]: [string, unknown]) => {
    if (typeof secretId !== 'string' || !/^(s|clientS)ecretId$/.test(key)) return [key, secretId];
    const changed = change({ secretId }, { field: 'auth', key, label: key });
    return [key, typeof changed === 'string' ? changed : changed.secretId];
  });
  const common = {
    ...source,
    auth: Object.fromEntries(auth) as Entry['auth'],
    headers: record('headers', source.headers),
  };
  if (!('args' in source)) return common;
  const args = source.args.map((value, index) => {
    const before = source.args[index - 1];
    const follows =
      typeof before === 'string' &&
      /^-[\w-]+$/.test(before) &&
      !(typeof value === 'string' && value.startsWith('-'));
    return change(value, { field: 'args', key: String(index), label: follows ? before : '' });
  });
  return { ...common, env: record('env', source.env), args };
}

export function valueAt(source: SourceEntry | undefined, { field, key }: Slot): unknown {
  const values = (source as Partial<Record<Slot['field'], object>> | undefined)?.[field] ?? {};
  return Object.entries(values).find(([name]) => name === key)?.[1];
}
