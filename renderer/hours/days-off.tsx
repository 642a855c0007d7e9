import { X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { toggled } from '../ui/arrays.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { FieldGroup, TextField } from '../ui/fields.tsx';

interface DaysOffProps {
  days: string[];
  /** The date in the field. It belongs to the form, which saves it even if Add is never pressed. */
  typed: string;
  onChange: (days: string[], typed: string) => void;
}

export function withDayOff(days: string[], day: string): string[] {
  return day ? toggled(days, day, true).toSorted() : days;
}

export function DaysOff({ days, typed, onChange }: DaysOffProps): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const add = (): void => {
    if (field.current?.reportValidity()) onChange(withDayOff(days, typed), '');
  };
  return (
    <FieldGroup label="Days off" name="workingHours.daysOff">
      <div className="cluster">
        <TextField
          ref={field}
          bare
          type="date"
          min="2000-01-01"
          max="9999-12-31"
          label="Day off"
          value={typed}
          onChange={(day) => onChange(days, day)}
        />
        <Button disabled={!typed} onClick={add}>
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
                onClick={() => onChange(toggled(days, day, false), typed)}
              />
            </li>
          );
        })}
      </ul>
    </FieldGroup>
  );
}
