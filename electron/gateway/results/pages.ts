import { escapeTags } from './envelope.ts';

/** Part of a stored result, with its position in the whole. */
export interface ResultPage {
  text: string;
  unit: 'bytes' | 'items';
  offset: number;
  total: number;
  /** Null on the last page. */
  nextOffset: number | null;
}

/** A page holds at most `limit` bytes, items or matches, and at most `room` bytes after escaping for the envelope. */
export interface PageRequest {
  offset: number;
  limit: number | undefined;
  room: number;
}

export const LONGEST_CHARACTER = 4;

export function bytesInEnvelope(text: string): number {
  return Buffer.byteLength(escapeTags(text));
}

/** The longest start of the text that still fits once the envelope has escaped it. */
export function fittingHead(text: string, room: number): string {
  let head = headOf(text, room);
  for (let size = bytesInEnvelope(head); size > room; size = bytesInEnvelope(head)) {
    head = headOf(head, Math.floor((Buffer.byteLength(head) * room) / size));
  }
  return head;
}

/** The longest start of the text that takes at most `maxBytes` as UTF-8 and splits no character. */
function headOf(text: string, maxBytes: number): string {
  const room = new Uint8Array(Math.max(0, Math.min(maxBytes, text.length * 3)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read);
}

/** `bytes` must start at the request's offset, and extend a few characters past the page unless the text ends there. */
export function pageOfBytes(
  bytes: Buffer,
  total: number,
  { offset, limit = Infinity, room }: PageRequest,
): ResultPage {
  const start = characterStart(bytes, 0);
  const end = characterStart(bytes, Math.min(limit, room));
  const text = fittingHead(bytes.toString('utf8', start, end), room);
  const next = offset + start + Buffer.byteLength(text);
  return { text, unit: 'bytes', offset: offset + start, total, nextOffset: next < total ? next : null };
}

/** A character belongs to the page that holds its first byte, so pages at any offsets join up exactly. */
function characterStart(bytes: Buffer, from: number): number {
  let at = from;
  while (((bytes[at] ?? 0) & 0b1100_0000) === 0b1000_0000) at++;
  return at;
}
