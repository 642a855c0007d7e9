import { NovaError } from '../../../shared/errors.ts';
import { limits, MiB, MINUTE, SECOND } from '../../../shared/limits.ts';
import type { Background } from '../../platform/background.ts';
import type { Outbound, OutboundResponse } from '../outbound.ts';
import type { Access } from './access.ts';
import { FILES_KEY, MISSING_FILES_KEY } from './document.ts';
import { fileName, mayNameFiles, TOO_LARGE, withoutFragment, type FetchedFile } from './file-links.ts';
import { statusLine, succeeded } from './response.ts';
import { joinPairs } from './styles.ts';
import { linkDocumentTask, linkFilesTask } from './tasks.ts';

interface Needs {
  outbound: Outbound;
  background: Background;
}

export interface DocumentRequest {
  documentUrl: string;
  allowPrivateNetwork: boolean;
  /** Used only if the API itself serves the document. */
  access?: Access;
  signal?: AbortSignal;
}

export interface FetchedDocument {
  /** The document, with the files that it refers to inside it. */
  content: Buffer;
  /** Set if a file is missing for a reason that may pass, such as a time-out. */
  passingFailure?: NovaError | undefined;
}

const DOCUMENT = { timeoutMs: 5 * MINUTE, maxBytes: limits.documentBytes };
const EACH_FILE = { timeoutMs: 30 * SECOND, maxBytes: 32 * MiB };
const ALL_FILES = { timeoutMs: 5 * MINUTE, count: 5000 };
const FILES_AT_ONCE = 8;

function get(
  outbound: Outbound,
  address: string,
  { access, allowPrivateNetwork, signal }: DocumentRequest,
  bounds: typeof DOCUMENT,
): Promise<OutboundResponse> {
  const url = new URL(address);
  const own = access && new URL(access.baseUrl).origin === url.origin ? access : undefined;
  const [credential] = own?.query ?? [];
  if (credential) url.search = [url.search, joinPairs([credential])].filter(Boolean).join('&');
  return outbound.send({
    ...bounds,
    url,
    method: 'GET',
    headers: {
      ...Object.fromEntries(own?.headers ?? []),
      accept: 'application/json, application/yaml, */*;q=0.8',
    },
    credentialParameter: credential && decodeURIComponent(credential[0]),
    allowPrivateNetwork,
    signal,
  });
}

/** Fetches the files that a document refers to, and then those that they refer to. */
class FileGathering {
  readonly #needs: Needs;
  readonly #request: DocumentRequest;
  readonly #deadline = AbortSignal.timeout(ALL_FILES.timeoutMs);
  readonly #asked = new Set<string>();
  readonly #files = new Map<string, Blob>();
  readonly #missing = new Map<string, string>();
  #passingFailure: NovaError | undefined;
  #fetchedBytes = 0;

  constructor(needs: Needs, request: DocumentRequest) {
    this.#needs = needs;
    this.#request = request;
  }

  async around(bytes: Buffer): Promise<FetchedDocument> {
    const { background } = this.#needs;
    const { documentUrl, signal } = this.#request;
    const document = await background.run(linkDocumentTask, { url: documentUrl, bytes }, { signal });
    if (!document) return { content: bytes };
    this.#asked.add(withoutFragment(new URL(documentUrl)));
    let roomBytes = limits.documentBytes - document.json.size;
    let wanted = document.needs;
    while (wanted.length > 0) {
      const files = await this.#fetchAll(wanted);
      const linked = await background.run(linkFilesTask, { files, documentUrl, roomBytes }, { signal });
      wanted = linked.flatMap((file, index) => {
        const name = fileName(files[index]?.url ?? '', documentUrl);
        if (typeof file === 'string') {
          this.#missing.set(name, file);
          return [];
        }
        this.#files.set(name, file.json);
        roomBytes -= file.json.size;
        return file.needs;
      });
    }
    return { content: await this.#joinedTo(document.json), passingFailure: this.#passingFailure };
  }

  async #fetchAll(urls: string[]): Promise<FetchedFile[]> {
    const fresh = [...new Set(urls).difference(this.#asked)];
    const room = ALL_FILES.count + 1 - this.#asked.size;
    const queue = fresh.slice(0, room);
    for (const url of queue) this.#asked.add(url);
    for (const url of fresh.slice(room))
      this.#noteMissing(url, `The document has more than ${ALL_FILES.count} files.`);
    const files: FetchedFile[] = [];
    const left = queue.values();
    const work = async (): Promise<void> => {
      for (const url of left) {
        const bytes = await this.#fetch(url);
        if (bytes) files.push({ url, bytes });
      }
    };
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
    return files.toSorted((a, b) => (a.url < b.url ? -1 : 1));
  }

  async #fetch(url: string): Promise<Uint8Array | undefined> {
    const { signal } = this.#request;
    if (this.#fetchedBytes > limits.documentBytes) return this.#noteMissing(url, TOO_LARGE);
    try {
      const request = { ...this.#request, signal: AbortSignal.any([this.#deadline, signal ?? []].flat()) };
      const response = await get(this.#needs.outbound, url, request, EACH_FILE);
      const { status, body } = response;
      this.#fetchedBytes += body.length;
      // A copy, because a small Buffer would take its whole pool along to the worker.
      if (succeeded(response)) return new Uint8Array(body);
      return this.#noteMissing(
        url,
        `Its server answered ${statusLine(status)}.`,
        status >= 500 || status === 429,
      );
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof NovaError)) throw error;
      const reason = this.#deadline.aborted ? 'The files took too long together.' : error.message;
      return this.#noteMissing(url, reason, true);
    }
  }

  #noteMissing(url: string, reason: string, mayPass = false): undefined {
    const name = fileName(url, this.#request.documentUrl);
    this.#missing.set(name, reason);
    if (!mayPass) return;
    const message = `The document's file ${name} could not be fetched. ${reason}`;
    this.#passingFailure ??= new NovaError('service_unavailable', message);
  }

  async #joinedTo(document: Blob): Promise<Buffer> {
    const files = [...this.#files].flatMap(([name, json], index) => [
      `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`,
      json,
    ]);
    const missing = JSON.stringify(Object.fromEntries(this.#missing));
    const parts = [
      document.slice(0, -1),
      `,"${FILES_KEY}":{`,
      ...files,
      `},"${MISSING_FILES_KEY}":${missing}}`,
    ];
    return Buffer.from(await new Blob(parts).arrayBuffer());
  }
}

/** Completes a document that came from `documentUrl`. */
export async function withItsFiles(
  needs: Needs,
  request: DocumentRequest,
  bytes: Buffer,
): Promise<FetchedDocument> {
  return (await mayNameFiles(bytes)) ? new FileGathering(needs, request).around(bytes) : { content: bytes };
}

/** References start from where a redirect led, unless that is a signed address, which opens only one file. */
function movedTo({ url, redirected }: OutboundResponse, request: DocumentRequest): DocumentRequest {
  if (!redirected || url.search) return request;
  const isSameOrigin = url.origin === new URL(request.documentUrl).origin;
  return { ...request, documentUrl: url.href, access: isSameOrigin ? request.access : undefined };
}

export async function fetchDocument(needs: Needs, request: DocumentRequest): Promise<FetchedDocument> {
  const response = await get(needs.outbound, request.documentUrl, request, DOCUMENT);
  if (succeeded(response)) return withItsFiles(needs, movedTo(response, request), response.body);
  throw new NovaError(
    'service_unavailable',
    `The document could not be fetched: ${new URL(request.documentUrl).host} answered ${statusLine(response.status)}.`,
  );
}
