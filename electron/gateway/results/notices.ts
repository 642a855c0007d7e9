import type { ResultPage } from './pages.ts';

// Nova's own notices about a shortened result. They go outside the envelope, so they must never quote the source.

export interface Overflow {
  recovery: 'workspace' | 'remote-handler' | 'none';
  bytes: number;
  resultId: string | null;
}

export interface ReadResultRequest {
  result_id: string;
  offset?: number;
  limit?: number;
  pattern?: string;
  pointer?: string;
}

/** The part of the result cap that is reserved for the envelope and a notice. */
export const FRAME_BYTES = 480;

export function overflowNotice({ recovery, bytes, resultId }: Overflow, preview: ResultPage): string {
  const shown = `Nova shows the first ${preview.nextOffset ?? preview.total} of ${preview.total} ${preview.unit}.`;
  if (recovery === 'remote-handler') {
    return `${shown} This workspace stores no results, so all ${bytes} bytes went to the connection's result handler as ${resultId}.`;
  }
  if (resultId === null)
    return `${shown} The rest could not be kept. To see more, ask the tool for less at a time.`;
  if (preview.nextOffset === null)
    return `${shown} The original is kept: call ${callOf({ result_id: resultId })}.`;
  const rest =
    preview.unit === 'items' && preview.nextOffset > 0
      ? { result_id: resultId, pointer: '', offset: preview.nextOffset }
      : { result_id: resultId, offset: preview.nextOffset };
  return `${shown} For the rest, call ${callOf(rest)}. It also takes a pattern (regular expression) to search, or a pointer (JSON Pointer) to pick a value. The result is kept for 24 hours.`;
}

export function pageNotice(request: ReadResultRequest, page: ResultPage): string {
  const { unit, offset, total, nextOffset } = page;
  const position = { result_id: request.result_id, unit, offset, total, next_offset: nextOffset };
  return JSON.stringify({ ...position, next_step: nextStep(request, page) });
}

function nextStep({ pattern }: ReadResultRequest, { text, unit, offset, nextOffset }: ResultPage): string {
  if (nextOffset === null)
    return pattern !== undefined && text === '' ? 'Nothing matches.' : 'This is the end.';
  if (unit === 'items' && nextOffset === offset) {
    return `Item ${offset} is larger than a page. Read it alone by adding /${offset} to the pointer, with offset 0. The next item is at offset ${offset + 1}.`;
  }
  return `For more, repeat this call with offset ${nextOffset}.`;
}

function callOf(request: ReadResultRequest): string {
  return `read_result ${JSON.stringify(request)}`;
}
