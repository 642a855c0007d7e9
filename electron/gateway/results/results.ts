import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { NovaError } from '../../../shared/errors.ts';
import { KiB, limits, SECOND } from '../../../shared/limits.ts';
import { Allowance } from '../../platform/allowance.ts';
import type { Background } from '../../platform/background.ts';
import type { Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import { cancelled } from '../../sources/failures.ts';
import type { CallOrigin } from '../../sources/types.ts';
import { allBlocks, envelopedBlock, textBlock, textOf, withContent } from './content.ts';
import { envelop } from './envelope.ts';
import { FRAME_BYTES, overflowNotice, pageNotice, type Overflow, type ReadResultRequest } from './notices.ts';
import { fittingHead, LONGEST_CHARACTER, pageOfBytes, type ResultPage } from './pages.ts';
import { projectTag, readBytes, ResultFiles, resultNotFound, type StoredResult } from './result-files.ts';
import { scanResultTask, type Scan } from './scan-task.ts';

export interface ResultContext extends CallOrigin {
  source: { name: string; trusted: boolean; resultCapBytes: number };
  storeResults: boolean;
  sendToHandler?: (payload: { resultId: string; text: string }) => Promise<unknown>;
}

interface ResultsOptions {
  clock: Clock;
  dataDir: string;
  background: Background;
  maxStoredBytes?: number;
}

interface ScanOptions {
  lane: string;
  signal?: AbortSignal | undefined;
}

/** Up to this size, scanning a result on the main thread is faster than handing it to a worker. */
const SCANNED_IN_PLACE = 256 * KiB;
const LONGEST_SCAN_MS = 45 * SECOND;

function waitingRoom(bytes: number): Allowance {
  return new Allowance({ count: Infinity, bytes }, () => new RangeError('There is no room.'));
}

/** Caps and envelopes a source's results for a model, and stores the full text of those that were capped. */
export class Results {
  readonly #background: Background;
  readonly #files: ResultFiles;
  /** A text stays in memory while it waits for the disk or a handler, and a list while it waits for its digest. */
  readonly #keeping = waitingRoom(2 * limits.heldBytes);
  readonly #digests = waitingRoom(limits.heldBytes);

  constructor({ clock, dataDir, background, maxStoredBytes = limits.storedResultBytes }: ResultsOptions) {
    this.#background = background;
    this.#files = new ResultFiles(clock, join(dataDir, 'results'), maxStoredBytes);
  }

  /** Caps and envelopes a masked result. A result under the cap is returned synchronously. Never rejects. */
  shape(result: CallToolResult, context: ResultContext): CallToolResult | Promise<CallToolResult> {
    const { name, trusted, resultCapBytes } = context.source;
    const blocks = allBlocks(result);
    const texts = blocks.map(textOf).filter((text) => text !== undefined);
    const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
    if (bytes > resultCapBytes) return this.#cap(result, texts.join('\n'), context);
    if (trusted) return result;
    return withContent(
      result,
      blocks.map((block) => envelopedBlock(name, block)),
    );
  }

  async read(
    reader: CallOrigin & { signal?: AbortSignal },
    request: ReadResultRequest,
  ): Promise<CallToolResult> {
    const stored = await this.#files.find(reader, request.result_id);
    const page = stored && (await this.#page(stored, request, reader.signal));
    if (!stored || !page) throw resultNotFound();
    return {
      content: [textBlock(envelop(stored.sourceName, page.text)), textBlock(pageNotice(request, page))],
    };
  }

  /** Deletes the results that match. */
  sweep(matches: (result: StoredResult) => boolean): Promise<void> {
    return this.#files.sweep(matches);
  }

  forget(connectionId: string): Promise<void> {
    return this.#files.sweep((result) => result.connectionId === connectionId);
  }

  async #cap(result: CallToolResult, text: string, context: ResultContext): Promise<CallToolResult> {
    const { name, trusted } = context.source;
    const bytes = Buffer.byteLength(text);
    const kept = await this.#keeping
      .during(context.connectionId, bytes, () => this.#keep(text, bytes, context))
      .catch(() => undefined);
    const overflow = kept ?? { recovery: 'none', bytes, resultId: null };
    const preview = await this.#preview(text, bytes, context);
    return withContent({ ...result, _meta: { ...result._meta, 'nova/overflow': overflow } }, [
      textBlock(trusted ? preview.text : envelop(name, preview.text)),
      textBlock(overflowNotice(overflow, preview)),
      ...result.content.filter((block) => textOf(block) === undefined),
    ]);
  }

  async #keep(text: string, bytes: number, context: ResultContext): Promise<Overflow | undefined> {
    const { connectionId, project, source, storeResults, sendToHandler } = context;
    const resultId = newId('res');
    if (storeResults) {
      const label = {
        resultId,
        connectionId,
        projectTag: projectTag(project),
        sourceName: source.name,
        capBytes: source.resultCapBytes,
      };
      return (await this.#files.save(label, text, bytes))
        ? { recovery: 'workspace', bytes, resultId }
        : undefined;
    }
    return sendToHandler?.({ resultId, text }).then(() => ({ recovery: 'remote-handler', bytes, resultId }));
  }

  async #preview(text: string, total: number, { connectionId, source }: ResultContext): Promise<ResultPage> {
    const room = source.resultCapBytes - FRAME_BYTES;
    const trimmed = text.trim();
    if (trimmed.startsWith('[') && trimmed.endsWith(']')) {
      const scan: Scan = { kind: 'digest', text: trimmed, request: { offset: 0, limit: undefined, room } };
      // The tool has already run, so if the digest fails or has no room, fall back to plain text.
      const digest = await this.#digests
        .during(connectionId, total, () => this.#scan(scan, total, { lane: `digests of ${connectionId}` }))
        .catch(() => undefined);
      if (digest) return digest;
    }
    const head = fittingHead(text, room);
    return { text: head, unit: 'bytes', offset: 0, total, nextOffset: Buffer.byteLength(head) };
  }

  async #page(
    stored: StoredResult,
    { offset = 0, limit, pattern, pointer }: ReadResultRequest,
    signal: AbortSignal | undefined,
  ): Promise<ResultPage | undefined> {
    const { path, bytes, capBytes, connectionId } = stored;
    const reading = { lane: `reads of ${connectionId}`, signal };
    const request = { offset, limit, room: capBytes - FRAME_BYTES };
    if (pattern && pointer) {
      throw new NovaError('invalid_arguments', 'Send a pattern or a pointer, not both.', {
        problems: [{ path: '/pointer', message: 'cannot be combined with pattern' }],
      });
    }
    // A pattern can be slow even on a short text, so it always runs in the worker.
    if (pattern) return this.#scan({ kind: 'pattern', path, pattern, request }, Infinity, reading);
    if (pointer !== undefined) return this.#scan({ kind: 'pointer', path, pointer, request }, bytes, reading);
    const length = Math.min(limit ?? Infinity, request.room) + 2 * LONGEST_CHARACTER;
    return pageOfBytes(await readBytes(stored, offset, length), bytes, request);
  }

  async #scan(scan: Scan, bytes: number, { lane, signal }: ScanOptions): Promise<ResultPage | undefined> {
    if (bytes <= SCANNED_IN_PLACE) return scanResultTask.run(scan, () => undefined);
    const timeout = AbortSignal.timeout(LONGEST_SCAN_MS);
    try {
      return await this.#background.run(scanResultTask, scan, {
        lane,
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
    } catch (error) {
      if (signal?.aborted) throw cancelled(false);
      if (!timeout.aborted) throw error;
      throw new NovaError(
        'limit_exceeded',
        'Going through this result took too long. Try a simpler pattern, or read by offset.',
      );
    }
  }
}
