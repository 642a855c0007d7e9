import { useMemo, useState, type ReactNode } from 'react';
import { shorten } from '../../shared/text.ts';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { lineDiff, type DiffLine, type DiffRun } from './line-diff.ts';

const FIRST = { lines: 3, parts: 5 };
const STEP = { lines: 500, parts: 100 };
const LINE_CHARS = 1000;
const SIGNS = { same: '', removed: '−', added: '+' };

function Line({
  kind,
  line,
  isNumbered,
}: {
  kind: DiffRun['kind'];
  line: DiffLine;
  isNumbered: boolean;
}): ReactNode {
  const Text = kind === 'same' ? 'span' : kind === 'added' ? 'ins' : 'del';
  return (
    <div className="diff-line" data-kind={kind}>
      <span aria-hidden>{isNumbered && line.number}</span>
      <span aria-hidden>{SIGNS[kind]}</span>
      <Text>
        {line.stretches.map(({ text, isChanged }, at) => (
          <span key={at} data-changed={isChanged}>
            <Visible text={shorten(text, LINE_CHARS)} shape="block" />
          </span>
        ))}
      </Text>
    </div>
  );
}

/** A long run is folded, so that what replaces it is in view too. */
function Run({ run: { kind, lines }, isNumbered }: { run: DiffRun; isNumbered: boolean }): ReactNode {
  const [shown, setShown] = useState(lines.length <= FIRST.lines + 1 ? lines.length : FIRST.lines);
  return (
    <>
      {lines.slice(0, shown).map((line) => (
        <Line key={line.number} kind={kind} line={line} isNumbered={isNumbered} />
      ))}
      {lines.length > shown && (
        <button type="button" className="link diff-more" onClick={() => setShown(shown + STEP.lines)}>
          {count(lines.length - shown, `more ${kind} line`)}
        </button>
      )}
    </>
  );
}

function summaryOf(before: string | null, after: string | null, runs: DiffRun[]): string {
  const total = (kind: DiffRun['kind']): number =>
    runs.reduce((lines, run) => lines + (run.kind === kind ? run.lines.length : 0), 0);
  const [removed, added] = [total('removed'), total('added')];
  if (before === null) return `A new file of ${count(added, 'line')}`;
  if (after === null) return `Deletes the file and its ${count(removed, 'line')}`;
  if (removed + added === 0) return before === after ? 'No change' : 'Only the line ends change';
  return [removed > 0 && `${count(removed, 'line')} removed`, added > 0 && `${count(added, 'line')} added`]
    .filter(Boolean)
    .join(', ');
}

interface TextChangeProps {
  title: string;
  before: string | null;
  after: string | null;
  /** False for a part of a file, whose place in it is not known. */
  isNumbered: boolean;
}

export function TextChange({ title, before, after, isNumbered }: TextChangeProps): ReactNode {
  const parts = useMemo(() => lineDiff(before ?? '', after ?? ''), [before, after]);
  const [shown, setShown] = useState(FIRST.parts);
  return (
    <div className="text-change">
      <p className="cluster">
        <strong className="truncate">
          <Visible text={title} />
        </strong>
        <span className="hint">{summaryOf(before, after, parts.flat())}</span>
      </p>
      {parts.slice(0, shown).map((runs, at) => (
        <div key={at} className="diff-part">
          {runs.map((run, index) => (
            <Run key={index} run={run} isNumbered={isNumbered} />
          ))}
        </div>
      ))}
      {parts.length > shown && (
        <button type="button" className="link diff-more" onClick={() => setShown(shown + STEP.parts)}>
          {count(parts.length - shown, 'more place')}
        </button>
      )}
    </div>
  );
}
