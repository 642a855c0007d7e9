import { diffWordsWithSpace, structuredPatch } from 'diff';

/** A stretch of a line. `isChanged` marks the words in which it differs from the line that it is paired with. */
interface Stretch {
  text: string;
  isChanged: boolean;
}

export interface DiffLine {
  /** In the old text for a removed line, and otherwise in the new one. */
  number: number;
  stretches: Stretch[];
}

export interface DiffRun {
  kind: 'same' | 'removed' | 'added';
  lines: DiffLine[];
}

const KINDS = { ' ': 'same', '-': 'removed', '+': 'added' } as const;
/** Texts that differ in more lines than this are shown as one replaced by the other. */
const MOST_EDITS = 2000;
const MOST_WORD_EDITS = 40;
const MOST_PAIRS = 50;
/** Of a long line, this much stays on each side of a change. */
const AROUND_CHARS = 40;

function unix(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/(?<=[^\n])$/, '\n');
}

function lineOf(text: string, number: number): DiffLine {
  return { number, stretches: [{ text, isChanged: false }] };
}

function whole(kind: DiffRun['kind'], text: string): DiffRun[] {
  const lines = text.split('\n').slice(0, -1);
  return lines.length > 0 ? [{ kind, lines: lines.map((line, at) => lineOf(line, at + 1)) }] : [];
}

/** So that a change at the end of a long line is in view. */
function withoutLongStretches(stretches: Stretch[]): Stretch[] {
  return stretches.map(({ text, isChanged }, at) => {
    if (isChanged || text.length <= 3 * AROUND_CHARS) return { text, isChanged };
    const [start, end] = [
      at > 0 ? text.slice(0, AROUND_CHARS) : '',
      at < stretches.length - 1 ? text.slice(-AROUND_CHARS) : '',
    ];
    return { text: `${start} … ${end}`.toWellFormed(), isChanged };
  });
}

function markWords(removed: DiffLine, added: DiffLine): void {
  const [before = '', after = ''] = [removed, added].map(({ stretches }) => stretches[0]?.text);
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_WORD_EDITS }) ?? [];
  const sameChars = parts.reduce(
    (chars, part) => chars + (part.added || part.removed ? 0 : part.value.trim().length),
    0,
  );
  if (sameChars < Math.max(before.length, after.length) / 3) return;
  const without = (side: 'added' | 'removed'): Stretch[] =>
    withoutLongStretches(
      parts
        .filter((part) => !part[side])
        .map((part) => ({ text: part.value, isChanged: part.added || part.removed })),
    );
  removed.stretches = without('added');
  added.stretches = without('removed');
}

/** The parts that differ, each with a line before and after. Line ends do not count. */
export function lineDiff(before: string, after: string): DiffRun[][] {
  const [old, next] = [unix(before), unix(after)];
  const patch = structuredPatch('', '', old, next, '', '', { context: 1, maxEditLength: MOST_EDITS });
  if (!patch) return [[...whole('removed', old), ...whole('added', next)]];
  let pairsLeft = MOST_PAIRS;
  return patch.hunks.map(({ lines, oldStart, newStart }) => {
    const runs: DiffRun[] = [];
    const numbers = { old: oldStart, new: newStart };
    for (const line of lines) {
      const kind = KINDS[line[0] as keyof typeof KINDS];
      if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
      runs.at(-1)?.lines.push(lineOf(line.slice(1), kind === 'removed' ? numbers.old : numbers.new));
      if (kind !== 'added') numbers.old++;
      if (kind !== 'removed') numbers.new++;
    }
    for (const [at, { kind, lines: added }] of runs.entries()) {
      const removed = kind === 'added' && runs[at - 1]?.kind === 'removed' ? runs[at - 1]?.lines : undefined;
      if (removed?.length !== added.length) continue;
      for (const [index, line] of added.entries())
        if (removed[index] && pairsLeft-- > 0) markWords(removed[index], line);
    }
    return runs;
  });
}
