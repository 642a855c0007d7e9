import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toggled } from '../ui/arrays.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { TextField } from '../ui/fields.tsx';

export function DaysOff({
  days,
  onChange,
}: {
  days: string[];
  onChange: (days: string[]) => void;
}): ReactNode {
  const [date, setDate] = useState('');
  const add = (): void => {
    onChange(toggled(days, date, true).toSorted());
    setDate('');
  };
  return (
    <fieldset className="stack tight">
      <legend className="label">Days off</legend>
      <div className="cluster">
        <TextField bare type="date" max="9999-12-31" label="Day off" value={date} onChange={setDate} />
        <Button disabled={!date} onClick={add}>
          Add
        </Button>
      </div>
      <ul className="cluster wrap">
        {days.map((day) => {
          const label = new Date(day).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
          return (
            <li key={day} className="badge day-off" data-tone="neutral">
              {label}
              <IconButton
                label={`Remove ${label}`}
                icon={X}
                onClick={() => onChange(toggled(days, day, false))}
              />
            </li>
          );
        })}
      </ul>
    </fieldset>
  );
}
