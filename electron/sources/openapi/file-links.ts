/**
 * A document of several files is stored as one. The other files go under `FILES_KEY`, and every `$ref` is rewritten to
 * point there. So whatever keeps or copies the document keeps them too.
 */

import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { NovaError } from '../../../shared/errors.ts';
import { decodeText, parseJsonOrYaml } from '../../../shared/json-or-yaml.ts';
import { pointerTo } from '../../../shared/json-pointer.ts';
import { isJsonObject } from '../../../shared/json.ts';
import { KiB, MiB } from '../../../shared/limits.ts';
import { FILES_KEY, keysOf, nodeAt } from './document.ts';

export interface FetchedFile {
  url: string;
  bytes: Uint8Array;
}

export interface LinkedFile {
  /** The file as JSON, with its references rewritten. */
  json: Blob;
  /** The URLs of the files that it needs. */
  needs: string[];
}

/** Samples can be most of a document's files, and no request depends on them. */
const SAMPLES = /^(examples?|x-code-?samples)$/i;
/** More than are ever fetched. It bounds what the main thread has to go through. */
const MOST_NEEDS = 10_000;
export const TOO_LARGE = 'The files are too large together.';
const MAY_NAME_A_FILE = /\$ref["']?\s{0,400}:\s{0,400}["']?[^\s"'#{]/;

export function withoutFragment(url: URL): string {
  return url.href.replace(/#.*/s, '');
}

/** A file's path from the document's folder. The rest of a URL may hold a secret, so it is not stored. */
export function fileName(url: string, documentUrl: string): string {
  const { pathname, search } = new URL(url);
  return (posix.relative(new URL('.', documentUrl).pathname, pathname) || '.') + search;
}

class FileLinks {
  readonly needs = new Set<string>();
  readonly #url: string;
  readonly #document: URL;
  readonly #content: unknown;

  constructor(content: unknown, url: string, documentUrl: string) {
    this.#content = content;
    this.#url = url;
    this.#document = new URL(documentUrl);
    this.#collect(content, '');
  }

  rewritten(): string {
    return JSON.stringify(this.#content ?? null, (key, value: unknown) =>
      key === '$ref' && typeof value === 'string' ? this.#rewrite(value) : value,
    );
  }

  #collect(node: unknown, holder: string): void {
    if (typeof node !== 'object' || node === null) return;
    if (isJsonObject(node) && typeof node.$ref === 'string' && !node.$ref.startsWith('#')) {
      const file = this.#fileOf(node.$ref);
      if (file) this.needs.add(file);
    }
    for (const [key, child] of Object.entries(node))
      if (holder === 'properties' || !SAMPLES.test(key)) this.#collect(child, key);
  }

  /** Only a file of the document's own origin is ever fetched. */
  #fileOf(ref: string): string | undefined {
    const url = URL.parse(ref, this.#url);
    const { protocol, host, pathname } = this.#document;
    if (url?.protocol !== protocol || url.host !== host || url.username || url.password) return undefined;
    return withoutFragment(url.pathname === pathname && !url.search ? this.#document : url);
  }

  #rewrite(ref: string): string {
    const file = this.#fileOf(ref);
    if (!file) return ref;
    const fragment = /#(.*)/s.exec(ref)?.[1] ?? '';
    // Some authors write `#/components/…` in any file, and mean the document's.
    const meansDocument = ref.startsWith('#') && nodeAt(this.#content, keysOf(ref)) === undefined;
    if (meansDocument || file === withoutFragment(this.#document)) return `#${fragment}`;
    const name = fileName(file, this.#document.href).replaceAll('%', '%25');
    return pointerTo(`#/${FILES_KEY}`, name) + fragment;
  }
}

/** `named` holds the files that others of the same batch need already. */
function link(content: unknown, url: string, documentUrl: string, named = new Set<string>()): LinkedFile {
  const links = new FileLinks(content, url, documentUrl);
  const needs = [...links.needs.difference(named)].slice(0, MOST_NEEDS - named.size);
  for (const need of needs) named.add(need);
  return { json: new Blob([links.rewritten()]), needs };
}

/** Looks through the bytes a slice at a time, which spares most documents a copy in a worker. */
export async function mayNameFiles(bytes: Buffer): Promise<boolean> {
  for (let start = 0; start < bytes.length; start += MiB) {
    // The slices overlap by more than a match can span.
    if (MAY_NAME_A_FILE.test(bytes.toString('latin1', start, start + MiB + KiB))) return true;
    await setImmediate();
  }
  return false;
}

/** Undefined for a document that is complete by itself, and can be stored as it came. */
export function linkDocument({ url, bytes }: FetchedFile): LinkedFile | undefined {
  const linked = link(parseJsonOrYaml(decodeText(bytes, 'document'), 'document'), url, url);
  return linked.needs.length > 0 ? linked : undefined;
}

/** Gives the reason in place of a file that cannot be read, or that does not fit in `roomBytes`. */
export function linkFiles(
  files: FetchedFile[],
  documentUrl: string,
  roomBytes: number,
): (LinkedFile | string)[] {
  const named = new Set<string>();
  let left = roomBytes;
  return files.map(({ url, bytes }) => {
    try {
      if (left <= 0) return TOO_LARGE;
      const content = parseJsonOrYaml(decodeText(bytes, 'file'), 'file');
      // YAML reads a sign-in page as one long text.
      if (typeof content === 'string' || content === null) return 'It holds no JSON or YAML fields.';
      const linked = link(content, url, documentUrl, named);
      return (left -= linked.json.size) >= 0 ? linked : TOO_LARGE;
    } catch (error) {
      if (error instanceof NovaError) return error.message.replace(/^file:/, 'It');
      throw error;
    }
  });
}
