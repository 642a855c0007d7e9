import { RE2JS } from 're2js';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { bytesInEnvelope, fittingHead, type ResultPage, type PageRequest } from './pages.ts';

const LONGEST_PATTERN = 1000;
const CONTEXT_CHARACTERS = 120;
const LONGEST_MATCH = 1000;

/** One line for each match, as `grep --byte-offset` prints it: where the excerpt starts, then the excerpt. */
export function pageOfMatches(
  bytes: Buffer,
  pattern: string,
  { offset, limit, room }: PageRequest,
): ResultPage {
  const text = bytes.toString();
  const matcher = compile(pattern).matcher(text);
  const byteOffset = byteCounter(text);
  const lines: string[] = [];
  const page = (nextOffset: number | null): ResultPage => {
    return { text: lines.join('\n'), unit: 'bytes', offset, total: bytes.length, nextOffset };
  };
  let left = room;
  let shownUntil = -1;
  for (let found = matcher.find(bytes.toString('utf8', 0, offset).length); found; found = matcher.find()) {
    if (matcher.end() <= shownUntil) continue;
    const { start, end } = excerptAround(text, matcher.start(), matcher.end());
    const line = fittingHead(`${byteOffset(start)}: ${text.slice(start, end)}`, room - 1);
    left -= bytesInEnvelope(line) + 1;
    const isFull = left < 0 || lines.length >= Math.min(limit ?? Infinity, limits.pageRows);
    if (isFull) return page(byteOffset(matcher.start()));
    lines.push(line);
    shownUntil = end;
  }
  return page(null);
}

function compile(pattern: string): RE2JS {
  try {
    if (pattern.length > LONGEST_PATTERN) throw new Error(`it is longer than ${LONGEST_PATTERN} characters`);
    return RE2JS.compile(RE2JS.translateRegExp(pattern), RE2JS.MULTILINE);
  } catch (error) {
    throw new NovaError(
      'invalid_arguments',
      'The pattern cannot be used. Send a regular expression without look-around or back-references, with a backslash before any punctuation that is meant literally.',
      { problems: [{ path: '/pattern', message: messageOf(error) }] },
    );
  }
}

/** The match with the nearby part of its line, in whole characters. */
function excerptAround(text: string, matchStart: number, matchEnd: number): { start: number; end: number } {
  const shownEnd = Math.min(matchEnd, matchStart + LONGEST_MATCH);
  const before = text.slice(Math.max(0, matchStart - CONTEXT_CHARACTERS), matchStart);
  const [after = ''] = text.slice(shownEnd, shownEnd + CONTEXT_CHARACTERS).split(/[\r\n]/, 1);
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  return {
    start: whole(matchStart - before.length + before.lastIndexOf('\n') + 1),
    end: whole(shownEnd + after.length),
  };
}

/** Returns a function that converts text positions to byte offsets. For speed, it counts from the previous position. */
function byteCounter(text: string): (position: number) => number {
  let counted = 0;
  let bytes = 0;
  return (position) => {
    const between = Buffer.byteLength(text.slice(Math.min(counted, position), Math.max(counted, position)));
    bytes += position < counted ? -between : between;
    counted = position;
    return bytes;
  };
}
