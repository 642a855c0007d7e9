/** Finds the credentials inside a secret, since a server that is given a DSN or a key file often echoes only those. */

import { isUtf8 } from 'node:buffer';
import { parseIfJson } from '../../shared/json-text.ts';
import { nestsTooDeep } from '../../shared/json.ts';
import {
  credentialsInUrls,
  looksHarmless,
  looksLikeCredential,
  looksLikeId,
  namedParts,
  passwordsInAddresses,
  splitLabel,
} from '../../shared/servers/credential-hints.ts';
import { unescaped } from '../../shared/servers/url-parts.ts';

/** Enough for a password in a URL in a JSON file in Base64. */
const MOST_LEVELS = 4;
const PEM_BODY = /-----BEGIN [A-Z ]+-----([^-]+)-----END/g;

/** Undefined unless the text is a JSON object or list. */
export function parsedJson(text: string): object | undefined {
  const value = /^[[{]/.test(text) ? (parseIfJson(text) as object | undefined) : undefined;
  return nestsTooDeep(value) ? undefined : value;
}

function leavesOf(value: unknown, name = ''): [name: string, text: string][] {
  if (typeof value === 'string') return [[name, value]];
  if (typeof value === 'number' || JSON.isRawJSON(value)) return [[name, JSON.stringify(value)]];
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, name));
  return Object.entries(value ?? {}).flatMap(([key, member]) => leavesOf(member, key));
}

/** The person has called the whole a secret, so a member with an unknown name counts if it could be a token. */
function credentialsAmong(members: [name: string, text: string][]): string[] {
  const couldBeToken = (name: string, text: string): boolean =>
    /^(?=.*\d)(?=.*[a-z])\S{8,}$/i.test(splitLabel(text).rest) && !looksHarmless(name, text);
  return members
    .filter(([name, text]) => looksLikeCredential(name, text) || couldBeToken(name, text))
    .map(([, text]) => text);
}

/** An id is taken with the segment before it, so that it stays readable where a result names it. */
export function credentialsOfUrls(text: string): string[] {
  return credentialsInUrls(text).flatMap((part) =>
    looksLikeId(part) ? `${part.name}/${part.text}` : [part.text, unescaped(part.text)],
  );
}

/** The value of `Bearer x`, `--token=x`, `user:x`, `-px` or `"x"`. */
function valueAfterLabel(text: string): string[] {
  const { label, rest } = splitLabel(text);
  const isPair = label.endsWith('=') && !looksLikeCredential('', text);
  if (label && (isPair ? rest.length >= 8 : !/^\d{1,5}$/.test(rest))) return [rest];
  return /^(?:-p(.+)|"(.+)"|'(.+)'|[\w.+-]+@[\w./-]+:(.+))$/.exec(text)?.slice(1).filter(Boolean) ?? [];
}

/** A Basic header's `user:password`, or a key file that was encoded to fit on one line. */
function decodedBase64(text: string): string[] {
  if (!/^[\w+/-]{8,}={0,2}$/.test(text)) return [];
  const bytes = Buffer.from(text, 'base64');
  const decoded = isUtf8(bytes) ? bytes.toString() : '';
  return /^(\s*\{\s*"|-----BEGIN|[\w.@/+-]+:[ -~]*$)/.test(decoded) ? [decoded] : [];
}

function pemParts(text: string): string[] {
  const bodies = Array.from(text.matchAll(PEM_BODY), ([, body = '']) => body.replaceAll('\\n', '\n'));
  return bodies.flatMap((body) => [body, ...(body.match(/\S{32,}/g) ?? [])]);
}

function directParts(text: string): string[] {
  const json = parsedJson(text);
  if (json) return credentialsAmong(leavesOf(json));
  return [
    ...valueAfterLabel(text),
    ...passwordsInAddresses(text).flatMap((password) => [password, unescaped(password)]),
    ...credentialsOfUrls(text),
    ...credentialsAmong(namedParts(text)),
    // In a connection string a value runs to the semicolon, spaces and commas included.
    ...Array.from(text.matchAll(/(?:^|;) *(?:password|pwd) *=([^;]+)/gi), ([, password = '']) => password),
    ...pemParts(text),
    ...decodedBase64(text),
  ];
}

export function partsOfSecret(value: string): string[] {
  const found = new Set([value]);
  let level = [value];
  for (let depth = 0; depth < MOST_LEVELS; depth++) {
    const parts = new Set(level.flatMap(directParts).map((part) => part.trim()));
    level = [...parts.difference(found)];
    for (const part of level) found.add(part);
  }
  found.delete(value);
  return [...found];
}
