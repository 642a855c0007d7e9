import { useState, type ReactNode } from 'react';
import { pointerTo } from '../../shared/json-pointer.ts';
import { humanize } from '../../shared/titles.ts';
import { splitHidden } from './hidden-characters.ts';
import { Visible } from './visible.tsx';
import { count } from './words.ts';
import './data-view.css';

const PREVIEW = { characters: 400, lines: 8, pieces: 20, entries: 25 };
const STEP = { characters: 250_000, entries: 500 };
/** The most rows that are drawn at once, at all depths together. The rest starts folded. */
const ROWS = 1000;
/** Every so many levels the rest starts folded, because the time to lay them out grows faster than their number. */
const LEVELS = 12;
/** Deeper levels are not indented further, or they would leave the window. */
const INDENTED_LEVELS = 5;

function previewLength(text: string): number {
  const lines = text.slice(0, PREVIEW.characters).split('\n', PREVIEW.lines).join('\n');
  // Cut before a long run of blank space, which could be mistaken for the end of the text.
  const [head = ''] = lines.split(/(?:\n\s*){3}|\s{40}/, 1);
  const { length } = splitHidden(head, 'block').slice(0, PREVIEW.pieces).flatMap(Object.values).join('');
  return text.slice(0, length).isWellFormed() || length === text.length ? length : length + 1;
}

/** Long text starts folded, so that it cannot push the other fields out of sight, and says how much is left. */
export function LongText({ text }: { text: string }): ReactNode {
  const [steps, setSteps] = useState(0);
  const shown = previewLength(text) + steps * STEP.characters;
  const left = text.length - shown;
  return (
    <>
      <div className="data-text" data-unfolded={steps > 0} tabIndex={steps > 0 ? 0 : undefined}>
        <Visible text={text.slice(0, shown)} shape="block" />
        {left > 0 && '…'}
      </div>
      {left > 0 && (
        <button type="button" className="link" onClick={() => setSteps(steps + 1)}>
          {left > STEP.characters
            ? `Show more (${count(left, 'character')} left)`
            : `Show all ${count(text.length, 'character')}`}
        </button>
      )}
    </>
  );
}

/** Turns keys into readable labels, unless two keys would get the same label. */
function labelled(value: object, most: number): { key: string; label: string; child: unknown }[] {
  const isList = Array.isArray(value);
  const keys = isList
    ? value.slice(0, most).map((_, index) => String(index))
    : Object.keys(value).slice(0, most);
  const friendly = keys.map((key) => (isList ? String(Number(key) + 1) : humanize(key)));
  const labels = new Set(friendly).size === keys.length ? friendly : keys;
  return keys.map((key, at) => ({
    key,
    label: labels[at] ?? key,
    child: Reflect.get(value, key) as unknown,
  }));
}

function isPlain(value: unknown): boolean {
  return typeof value !== 'object' || value === null || JSON.isRawJSON(value);
}

function fitsBesideLabel(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isPlain) : isPlain(value);
}

function sizeOf(value: object): number {
  return (Array.isArray(value) ? value : Object.keys(value)).length;
}

/** Adds to, or replaces, the way that the value at a JSON Pointer is shown. */
export type Decorate = (plain: ReactNode, value: unknown, pointer: string) => ReactNode;

interface Position {
  depth: number;
  rows: number;
  pointer: string;
  decorate: Decorate | undefined;
}

function Entries({ value, depth, rows, pointer, decorate }: { value: object } & Position): ReactNode {
  const [{ shown, room }, setUnfolded] = useState({ shown: Math.min(PREVIEW.entries, rows), room: rows });
  const entries = labelled(value, shown);
  const left = sizeOf(value) - entries.length;
  const nested = entries.filter(({ child }) => !isPlain(child)).length;
  const rowsEach = (depth + 1) % LEVELS === 0 ? 0 : Math.floor((room - entries.length) / Math.max(nested, 1));
  const isList = Array.isArray(value);
  return (
    <>
      <dl
        className="data"
        data-list={isList}
        data-top={depth === 0}
        data-indented={depth > 0 && depth < INDENTED_LEVELS}
      >
        {entries.map(({ key, label, child }) => (
          <div
            key={key}
            data-beside={isList ? depth < INDENTED_LEVELS : fitsBesideLabel(child) && label.length < 40}
          >
            <dt>
              {label.length > 100 ? <LongText text={label} /> : <Visible text={label || '(no name)'} />}
            </dt>
            <dd>
              <DataView
                value={child}
                depth={depth + 1}
                rows={rowsEach}
                pointer={pointerTo(pointer, key)}
                decorate={decorate}
              />
            </dd>
          </div>
        ))}
      </dl>
      {left > 0 && (
        <button
          type="button"
          className="link"
          onClick={() => setUnfolded({ shown: shown + STEP.entries, room: shown + STEP.entries + ROWS })}
        >
          Show more ({count(left, isList ? 'item' : 'field')} left)
        </button>
      )}
    </>
  );
}

/** Values such as true and null are styled apart from strings with the same words. */
function Plain({ value, ...position }: { value: unknown } & Position): ReactNode {
  if (typeof value === 'number') return <span className="data-number">{value}</span>;
  if (JSON.isRawJSON(value)) return <span className="data-number">{value.rawJSON}</span>;
  if (typeof value === 'boolean') return <span className="data-word">{value ? 'yes' : 'no'}</span>;
  if (typeof value === 'string') {
    if (/[^ \n\t]/.test(value)) return <LongText text={value} />;
    return <span className="data-word">{value ? count(value.length, 'blank character') : 'empty text'}</span>;
  }
  if (typeof value !== 'object' || value === null) return <span className="data-word">nothing</span>;
  if (sizeOf(value) > 0) return <Entries value={value} {...position} />;
  return <span className="data-word">{Array.isArray(value) ? 'empty list' : 'no fields'}</span>;
}

/** Shows any JSON value as readable fields. */
export function DataView({
  value,
  depth = 0,
  rows = ROWS,
  pointer = '',
  decorate,
}: { value: unknown } & Partial<Position>): ReactNode {
  const plain = <Plain value={value} depth={depth} rows={rows} pointer={pointer} decorate={decorate} />;
  return decorate && (rows > 0 || isPlain(value)) ? decorate(plain, value, pointer) : plain;
}
