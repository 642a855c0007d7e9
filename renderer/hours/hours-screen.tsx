import { Clock, TimerReset } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import type { WorkingHours } from '../../shared/contract/working-hours.ts';
import { hoursMoment, isElsewhere, zoneName } from '../../shared/moments.ts';
import { promptsLostByConnection, warnOfLostPrompts } from '../policy/lost-prompts.ts';
import { useAction } from '../data/actions.ts';
import { useAssistantConnections } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { Toggle } from '../ui/choices.tsx';
import { DraftForm, useDraft } from '../forms/draft.tsx';
import { Check, Select } from '../ui/fields.tsx';
import { Empty, Screen } from '../ui/layout.tsx';
import { Callout } from '../ui/marks.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { DaysOff, withDayOff } from './days-off.tsx';
import { officeHours, TimeRanges } from './time-ranges.tsx';
import { WeekGrid } from './week-grid.tsx';
import './hours.css';

const outsideModes = [
  ['refuse', 'Refuse everything', 'It is told when it may act next.'],
  ['reads-only', 'Allow only reading', 'It can look things up, and change nothing.'],
  ['ask', 'Ask me each time', 'Even for reading. Standing rules do not apply.'],
] as const;

function usualHours(): WorkingHours {
  return {
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    outside: 'refuse',
    daysOff: [],
    windows: [officeHours],
  };
}

function RightNow({
  connection: { id, insideHours, nextAllowedAt, hoursExtendedUntil, workingHours },
}: {
  connection: Connection;
}): ReactNode {
  const extend = useAction((call, minutes: number) => call('connections.extendHours', { id, minutes }));
  const actions = (
    <>
      {hoursExtendedUntil && (
        <Button kind="quiet" onClick={() => extend.run(0)}>
          End the extension
        </Button>
      )}
      <Button icon={TimerReset} onClick={() => extend.run(60)}>
        One more hour
      </Button>
    </>
  );
  return (
    <Callout
      tone={insideHours ? 'good' : 'neutral'}
      icon={Clock}
      role="status"
      title={insideHours ? 'Inside its hours.' : 'Outside its hours.'}
      action={actions}
    >
      {hoursExtendedUntil && `Extended until ${hoursMoment(hoursExtendedUntil, workingHours?.timeZone)}. `}
      {!insideHours && workingHours?.windows.length === 0 && 'Its week is empty, so they never begin.'}
      {!insideHours &&
        nextAllowedAt &&
        `Next opening: ${hoursMoment(nextAllowedAt, workingHours?.timeZone)}.`}
    </Callout>
  );
}

function HoursFields({
  hours,
  dayOff,
  onChange,
}: {
  hours: WorkingHours;
  dayOff: string;
  onChange: (patch: Partial<WorkingHours>, dayOff?: string) => void;
}): ReactNode {
  const zones = [...new Set([hours.timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].toSorted();
  return (
    <>
      <div className="card padded stack">
        {isElsewhere(hours.timeZone) && (
          <p className="label">These are in {zoneName(hours.timeZone)}, which is not this computer’s.</p>
        )}
        <WeekGrid windows={hours.windows} onChange={(windows) => onChange({ windows })} />
        <p className="hint">Drag over the week to add hours, and from inside a bar to take them away.</p>
        <details>
          <summary>Exact times and time zone</summary>
          <div className="stack">
            <TimeRanges windows={hours.windows} onChange={(windows) => onChange({ windows })} />
            <Select
              label="Time zone"
              name="workingHours.timeZone"
              value={hours.timeZone}
              options={zones.map((zone) => [zone, zone.replaceAll('_', ' ')])}
              onChange={(timeZone) => onChange({ timeZone })}
            />
          </div>
        </details>
      </div>
      <div className="card padded columns">
        <fieldset className="stack tight">
          <legend className="label">Outside these hours</legend>
          {outsideModes.map(([outside, label, hint]) => (
            <Check
              key={outside}
              type="radio"
              name="outside"
              label={label}
              hint={hint}
              checked={hours.outside === outside}
              onChange={() => onChange({ outside })}
            />
          ))}
        </fieldset>
        <DaysOff
          days={hours.daysOff}
          typed={dayOff}
          onChange={(daysOff, typed) => onChange({ daysOff }, typed)}
        />
      </div>
    </>
  );
}

function HoursForm({ connection }: { connection: Connection }): ReactNode {
  const draft = useDraft({ ...connection, dayOff: '' });
  const { workingHours, dayOff } = draft.value;
  // Switching them off and on again brings back what was drawn.
  const [putAside, setPutAside] = useState<WorkingHours | null>(null);
  return (
    <DraftForm
      draft={draft}
      onSave={async (call) => {
        if (connection.workingHours && !workingHours) {
          await confirmOrThrow({
            title: `Let ${connection.name} act at any time?`,
            body: ['Its week and its days off are deleted.'],
            confirm: 'Delete its hours',
            destructive: true,
          });
        }
        await warnOfLostPrompts(promptsLostByConnection(connection, draft.value));
        await call('connections.update', {
          id: connection.id,
          workingHours: workingHours && {
            ...workingHours,
            daysOff: withDayOff(workingHours.daysOff, dayOff),
          },
        });
      }}
    >
      <div className="stack">
        <div className="card padded stack">
          <Toggle
            label={`Keep ${connection.name} to working hours`}
            hint={workingHours ? undefined : 'At present it may act at any time, also while you sleep.'}
            checked={workingHours !== null}
            onChange={(on) => {
              setPutAside(workingHours);
              draft.set({ workingHours: on ? (putAside ?? connection.workingHours ?? usualHours()) : null });
            }}
          />
          {connection.workingHours && <RightNow connection={connection} />}
        </div>
        {workingHours && (
          <HoursFields
            hours={workingHours}
            dayOff={dayOff}
            onChange={(patch, typed = dayOff) =>
              draft.set({ workingHours: { ...workingHours, ...patch }, dayOff: typed })
            }
          />
        )}
      </div>
    </DraftForm>
  );
}

export function HoursScreen(): ReactNode {
  const { id, go } = usePlace();
  const connections = useAssistantConnections();
  if (!connections) return null;
  const connection = connections.find((each) => each.id === id) ?? connections[0];
  return (
    <Screen
      title="Working hours"
      lead="When each assistant may act."
      actions={
        connection &&
        connections.length > 1 && (
          <Select
            bare
            className="fit"
            label="Assistant"
            value={connection.id}
            options={connections.map((each) => [each.id, each.name])}
            onChange={(next) => go({ screen: 'hours', id: next })}
          />
        )
      }
    >
      {connection ? (
        <HoursForm key={connection.id} connection={connection} />
      ) : (
        <Empty
          icon={Clock}
          title="Hours belong to an assistant"
          actions={
            <Button kind="primary" onClick={() => go({ screen: 'assistants' })}>
              Connect an assistant
            </Button>
          }
        >
          Once one is connected you can draw its week here, so that nothing is sent in your name at night or
          on a holiday.
        </Empty>
      )}
    </Screen>
  );
}
