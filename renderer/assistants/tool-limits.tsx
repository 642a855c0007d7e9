import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Connection, ToolFilter } from '../../shared/contract/connections.ts';
import { namesTool, NO_FILTER } from '../../shared/policy/tool-filter.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction, type Call } from '../data/actions.ts';
import { useSourceTitles, useSources } from '../data/lists.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { warnOfLostPrompts } from '../policy/lost-prompts.ts';
import { OperationPicker } from '../sources/operation-picker.tsx';
import { toggled } from '../ui/arrays.ts';
import { Button } from '../ui/button.tsx';
import { Segmented, Toggle } from '../ui/choices.tsx';
import { Check, Select } from '../ui/fields.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { Visible } from '../ui/visible.tsx';
import { listed } from '../ui/words.ts';
import { describeFilter, filterFor } from './grants.ts';
import './assistants.css';

const isPattern = (entry: string): boolean => entry.includes('*');

const LISTS = [
  ['blockedTools', 'Never use'],
  ['askTools', 'Always ask'],
  ['allowedTools', 'Use only'],
] as const;

function withCount(label: string, entries: string[] | null): string {
  if (!entries?.length) return label;
  return `${label} (${entries.includes('*') ? 'all' : entries.length})`;
}

function describeEntry(entry: string): string {
  if (entry === '*') return 'Every tool';
  return isPattern(entry) ? `Every tool named like ${entry}` : entry;
}

function firstInUse(filter: ToolFilter): keyof ToolFilter {
  if (filter.allowedTools) return 'allowedTools';
  return filter.blockedTools.length === 0 && filter.askTools.length > 0 ? 'askTools' : 'blockedTools';
}

function save(
  call: Call,
  { id, toolFilters }: Connection,
  sourceName: string,
  filter: ToolFilter,
): Promise<unknown> {
  return call('connections.update', { id, toolFilters: { ...toolFilters, [sourceName]: filter } });
}

interface DialogProps {
  connection: Connection;
  /** Null lets the person choose one. */
  sourceName: string | null;
  onClose: () => void;
}

function LimitsDialog({ connection, sourceName, onClose }: DialogProps): ReactNode {
  const sources = useSources() ?? [];
  const [chosenName, setChosenName] = useState(sourceName);
  const [edited, setEdited] = useState<ToolFilter>();
  const [chosenList, setList] = useState<keyof ToolFilter>();
  const source = sources.find(({ name }) => name === chosenName) ?? sources[0];
  if (!source) return null;
  const saved = filterFor(connection, source.name);
  const filter = edited ?? saved;
  const list = chosenList ?? firstInUse(saved);
  const entries = filter[list];
  // The saved limits may be far down the list of tools, or name none that is in it.
  const shownFirst = (entries && saved[list]) ?? [];
  const setEntries = (next: string[] | null): void => setEdited({ ...filter, [list]: next });
  const names = (entry: string, tool: string): boolean =>
    list === 'allowedTools' ? entry === tool : namesTool(entry, tool);
  const submit = async (call: Call): Promise<void> => {
    const lost = saved.askTools.filter((entry) => !filter.askTools.includes(entry));
    if (lost.length > 0) await warnOfLostPrompts([`Nova will no longer always ask before ${listed(lost)}.`]);
    await save(call, connection, source.name, filter);
  };
  return (
    <FormDialog
      wide
      title={`Limits for ${connection.name}${sourceName === null ? '' : ` on ${sourceTitle(source)}`}`}
      submit="Save"
      unsaved={edited !== undefined}
      onSubmit={submit}
      onClose={onClose}
    >
      {sourceName === null && (
        <Select
          label="Source"
          value={source.name}
          options={sources.map((each) => [each.name, sourceTitle(each)])}
          disabled={edited !== undefined}
          onChange={setChosenName}
        />
      )}
      <Segmented
        label="Kind of limit"
        value={list}
        options={LISTS.map(([key, label]) => [key, withCount(label, filter[key])])}
        onChange={setList}
      />
      {list === 'allowedTools' && (
        <Toggle
          label="Use only the ticked tools"
          hint="Tools that the source adds later are left out too."
          checked={entries !== null}
          onChange={(on) => setEntries(on ? [] : null)}
        />
      )}
      {shownFirst.length > 0 && (
        <div className="cluster saved-limits">
          {shownFirst.map((entry) => (
            <Check
              key={entry}
              label={<Visible text={list === 'allowedTools' ? entry : describeEntry(entry)} />}
              checked={entries?.includes(entry) ?? false}
              onChange={(on) => setEntries(toggled(entries ?? [], entry, on))}
            />
          ))}
        </div>
      )}
      {entries && (
        <div className="limits-picker">
          <OperationPicker
            source={source}
            isChecked={({ name }) => entries.some((entry) => names(entry, name))}
            isFixed={({ name }) => entries.some((entry) => isPattern(entry) && names(entry, name))}
            onChange={({ name }, on) =>
              setEntries(on ? [...entries, name] : entries.filter((entry) => !names(entry, name)))
            }
          />
        </div>
      )}
    </FormDialog>
  );
}

/** A connection's tool filters, which an import fills from the assistant's own settings. */
export function ToolLimits({ connection }: { connection: Connection }): ReactNode {
  const titleOf = useSourceTitles();
  const hasSources = (useSources() ?? []).length > 0;
  const [open, setOpen] = useState<{ sourceName: string | null } | null>(null);
  const lift = useAction(async (call, sourceName: string) => {
    await confirmOrThrow({
      title: `Lift the limits on ${titleOf(sourceName)}?`,
      body: [
        `${connection.name} will be able to use all that its permissions allow there, and Nova may ask you less.`,
      ],
      confirm: 'Lift limits',
    });
    await save(call, connection, sourceName, NO_FILTER);
  });
  if (!hasSources) return null;
  return (
    <Section
      title="Limits on single tools"
      action={
        <Button icon={Plus} onClick={() => setOpen({ sourceName: null })}>
          Add a limit
        </Button>
      }
    >
      <Rows>
        {Object.entries(connection.toolFilters).map(([sourceName, filter]) => (
          <Row
            key={sourceName}
            title={titleOf(sourceName)}
            detail={<Visible text={describeFilter(filter).join(' ')} />}
          >
            <Button
              kind="quiet"
              aria-label={`Lift the limits on ${titleOf(sourceName)}`}
              onClick={() => lift.run(sourceName)}
            >
              Lift…
            </Button>
            <Button
              aria-label={`Change the limits on ${titleOf(sourceName)}`}
              onClick={() => setOpen({ sourceName })}
            >
              Change…
            </Button>
          </Row>
        ))}
      </Rows>
      {open && <LimitsDialog connection={connection} {...open} onClose={() => setOpen(null)} />}
    </Section>
  );
}
