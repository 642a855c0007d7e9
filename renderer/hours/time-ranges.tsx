import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { weekdays, type HoursWindow } from '../../shared/contract/working-hours.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { TextField } from '../ui/fields.tsx';
import { dayNames } from './week.ts';

export const officeHours: HoursWindow = {
  days: ['mon', 'tue', 'wed', 'thu', 'fri'],
  start: '09:00',
  end: '17:30',
};

function Range({
  window,
  onChange,
}: {
  window: HoursWindow;
  onChange: (window: HoursWindow) => void;
}): ReactNode {
  const { days, start, end } = window;
  return (
    <>
      <div className="day-toggles">
        {weekdays.map((day) => {
          const toggledDays = weekdays.filter((each) => days.includes(each) !== (each === day));
          return (
            <button
              key={day}
              type="button"
              title={dayNames[day]}
              aria-pressed={days.includes(day)}
              onClick={() => toggledDays.length > 0 && onChange({ ...window, days: toggledDays })}
            >
              {dayNames[day].slice(0, 3)}
            </button>
          );
        })}
      </div>
      <TextField
        bare
        required
        type="time"
        className="fit"
        label="From"
        value={start}
        onChange={(time) => onChange({ ...window, start: time })}
      />
      <span className="soft">to</span>
      {/* A time field cannot hold 24:00, so midnight at the end stands for it. */}
      <TextField
        bare
        required
        type="time"
        className="fit"
        label="To"
        problem={
          start === end
            ? 'Choose an end that differs from the start. A whole day is midnight to midnight.'
            : undefined
        }
        value={end === '24:00' ? '00:00' : end}
        onChange={(time) => onChange({ ...window, end: time === '00:00' ? '24:00' : time })}
      />
      <span className="hint grow">{end && end < start && 'the next day'}</span>
    </>
  );
}

export function TimeRanges({
  windows,
  onChange,
}: {
  windows: HoursWindow[];
  onChange: (windows: HoursWindow[]) => void;
}): ReactNode {
  return (
    <div className="stack tight">
      {windows.map((window, index) => (
        <fieldset key={index} className="cluster wrap" aria-label={`Time range ${index + 1}`}>
          <Range window={window} onChange={(changed) => onChange(windows.with(index, changed))} />
          <IconButton
            label="Remove this range"
            icon={X}
            onClick={() => onChange(windows.toSpliced(index, 1))}
          />
        </fieldset>
      ))}
      <div>
        <Button onClick={() => onChange([...windows, officeHours])}>Add a time range</Button>
      </div>
    </div>
  );
}
