import { Chunks } from '../../../platform/chunks.ts';
import { EDGE_CHARS } from './messages.ts';

const NEWLINE = 0x0a;
/** A line that has not ended at this many times the limit is taken to be endless. */
const ENDLESS = 4;

/** One or more whole lines. */
interface Lines {
  chunks: Chunks;
  /** There is one line, which was too long, and only its start and its end are left. */
  isCut: boolean;
}

/** A stream's lines. It reads no further than they are taken, and stops after a line that seems endless. */
export async function* linesOf(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Lines, void> {
  let chunks = new Chunks();
  let bytes = 0;
  for await (const chunk of stream) {
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      const lineEnd = (bytes > 0 ? chunk.indexOf(NEWLINE, start) : chunk.lastIndexOf(NEWLINE)) + 1;
      end = lineEnd > start ? lineEnd : chunk.length;
      chunks.add(chunk.subarray(start, end));
      bytes += end - start;
      const isCut = bytes > maxBytes;
      if (isCut) keepEdges(chunks);
      const isEndless = bytes > ENDLESS * maxBytes;
      if (lineEnd <= start && !isEndless) continue;
      yield { chunks, isCut };
      if (isEndless) return;
      chunks = new Chunks();
      bytes = 0;
    }
  }
}

function keepEdges(chunks: Chunks): void {
  const all = chunks.take();
  chunks.add(Buffer.concat([all.subarray(0, EDGE_CHARS), all.subarray(-EDGE_CHARS)]));
}
