import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { MiB } from '../../shared/limits.ts';

export function* megabytes(count: number, before = '', after = '') {
  const filler = Buffer.alloc(MiB, 'x');
  yield before;
  for (let sent = 0; sent < count; sent++) yield filler;
  yield after;
}

export function stream(response: ServerResponse, contentType: string, chunks: Iterable<string | Buffer>) {
  pipeline(Readable.from(chunks), response.writeHead(200, { 'content-type': contentType })).catch(() => {});
  return true;
}
