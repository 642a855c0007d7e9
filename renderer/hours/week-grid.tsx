import { useState, type MouseEvent, type PointerEvent, type ReactNode } from 'react';
import { weekdays, type HoursWindow } from '../../shared/contract/working-hours.ts';
import { MINUTE } from '../../shared/limits.ts';
import { DAY_MINUTES, dayNames, paint, spansOf, weekOf, type Stroke } from './week.ts';

const STEP_MINUTES = 30;
const LABELLED_HOURS = [0, 3, 6, 9, 12, 15, 18, 21, 24];
const ROOM_FOR_A_LABEL_MINUTES = 240;

interface Cell {
  day: number;
  minute: number;
}

function cellAt({ currentTarget, clientX, clientY }: MouseEvent): Cell {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  const pick = (share: number, parts: number): number =>
    Math.min(Math.max(Math.floor(share * parts), 0), parts - 1);
  return {
    day: pick((clientY - top) / height, 7),
    minute: pick((clientX - left) / width, DAY_MINUTES / STEP_MINUTES) * STEP_MINUTES,
  };
}

function strokeOf({ from, to, on }: { from: Cell; to: Cell; on: boolean }): Stroke {
  return {
    firstDay: Math.min(from.day, to.day),
    lastDay: Math.max(from.day, to.day),
    start: Math.min(from.minute, to.minute),
    end: Math.max(from.minute, to.minute) + STEP_MINUTES,
    on,
  };
}

/** Formats a time as the time fields do, with AM and PM in some regions. */
function clock(minutes: number): string {
  return new Date(minutes * MINUTE)
    .toLocaleTimeString(undefined, { timeZone: 'UTC', timeStyle: 'short' })
    .replace(/:00(?=\s)/, '');
}

const share = (minutes: number): string => `${(minutes / DAY_MINUTES) * 100}%`;

/** Edits the hours by dragging. Keyboard users edit the same hours in the list of time ranges. */
export function WeekGrid({
  windows,
  onChange,
}: {
  windows: HoursWindow[];
  onChange: (windows: HoursWindow[]) => void;
}): ReactNode {
  const [drag, setDrag] = useState<{ from: Cell; to: Cell; on: boolean } | null>(null);
  const shown = drag ? paint(windows, strokeOf(drag)) : windows;
  const week = weekOf(shown);
  const days = weekdays.map((day, index) => ({ name: dayNames[day], spans: spansOf(week, index) }));
  const spoken = days.map(
    ({ name, spans }) =>
      `${name} ${spans.map(({ start, end }) => `${clock(start)} to ${clock(end)}`).join(' and ') || 'none'}`,
  );

  const begin = (event: MouseEvent): void => {
    if (event.button !== 0) return;
    const cell = cellAt(event);
    setDrag({ from: cell, to: cell, on: week[cell.day * DAY_MINUTES + cell.minute] === 0 });
  };
  const capture = (event: PointerEvent): void => {
    event.currentTarget.setPointerCapture(event.pointerId);
    // A mouse begins with its own event, which does not come for the second half of a double click on Save.
    if (event.pointerType === 'mouse') return;
    event.preventDefault();
    begin(event);
  };
  const finish = (): void => {
    if (drag) onChange(shown);
    setDrag(null);
  };

  return (
    <div className="week" role="img" aria-label={`The week: ${spoken.join('; ')}`}>
      <div className="week-hours">
        {LABELLED_HOURS.map((hour) => (
          <span key={hour} style={{ left: share(hour * 60) }}>
            {clock(hour * 60)}
          </span>
        ))}
      </div>
      <div className="week-days">
        {days.map(({ name }) => (
          <span key={name}>{name.slice(0, 3)}</span>
        ))}
      </div>
      <div
        className="week-tracks"
        onPointerDown={capture}
        onMouseDown={begin}
        onPointerMove={(event) => drag && setDrag({ ...drag, to: cellAt(event) })}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(null)}
      >
        {days.map(({ name, spans }) => (
          <div key={name} className="week-track">
            {spans.map(({ start, end }) => (
              <span key={start} style={{ left: share(start), width: share(end - start) }}>
                {end - start >= ROOM_FOR_A_LABEL_MINUTES && `${clock(start)} – ${clock(end)}`}
              </span>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
