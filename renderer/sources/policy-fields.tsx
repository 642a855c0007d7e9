import type { ReactNode } from 'react';
import type { SourcePolicy } from '../../shared/contract/sources.ts';
import { DAY, KiB, limits, SECOND } from '../../shared/limits.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { fetchAll, useList } from '../data/queries.ts';
import type { Draft } from '../forms/draft.tsx';
import { toggled } from '../ui/arrays.ts';
import { Toggle } from '../ui/choices.tsx';
import { Check, NumberField, Select } from '../ui/fields.tsx';
import { Section } from '../ui/layout.tsx';
import { WritesChoice } from './form/writes-choice.tsx';
import { OperationPicker } from './operation-picker.tsx';

export type Policy = SourcePolicy & { allowSampling?: boolean; listedOperations?: string[] };
type PartProps = { source: Source; draft: Draft<Policy> };

function NamePicker({
  source,
  names,
  onChange,
}: {
  source: Source;
  names: string[];
  onChange: (names: string[]) => void;
}): ReactNode {
  return (
    <OperationPicker
      source={source}
      isChecked={({ name }) => names.includes(name)}
      onChange={({ name }, on) => onChange(toggled(names, name, on))}
    />
  );
}

export function Asking({ source, draft }: PartProps): ReactNode {
  const { approval, gatedTools, writes } = draft.value;
  return (
    <>
      <WritesChoice
        value={approval && writes !== 'blocked' ? null : writes}
        onChange={(next) => draft.set({ writes: next, approval: null, gatedTools: null })}
        other={{ label: 'Something else', onChoose: () => draft.set({ writes: 'ask', approval: 'always' }) }}
      />
      {approval && (
        <Select
          label="When to ask"
          hint="This covers looking things up too. A tool’s own Allow or Ask comes first."
          value={approval}
          options={[
            ['always', 'Every time'],
            ['once', 'Once for each distinct request in a session'],
            ['never', 'Never'],
          ]}
          onChange={(next) => draft.set({ approval: next, ...(next === 'never' && { gatedTools: null }) })}
        />
      )}
      {(approval === 'always' || approval === 'once') && (
        <Toggle
          label="Only for tools that I pick"
          hint="The others then run without asking, unless their own options say to ask."
          checked={gatedTools !== null}
          onChange={(on) => draft.set({ gatedTools: on ? [] : null })}
        />
      )}
      {gatedTools && (
        <NamePicker
          source={source}
          names={gatedTools}
          onChange={(names) => draft.set({ gatedTools: names })}
        />
      )}
    </>
  );
}

/** Turns a block list into an allow list or back. The same tools stay blocked. */
function FilterMode({ source, draft }: PartProps): ReactNode {
  const flip = useAction(async (_call, allowList: boolean) => {
    const names = (
      await fetchAll(`${routesOf(source)}.operations`, { id: source.id }, source.workspaceId)
    ).map(({ name }) => name);
    const listed = new Set(draft.value.allowedTools ?? draft.value.blockedTools);
    const others = names.filter((name) => !listed.has(name));
    draft.set(
      allowList
        ? { allowedTools: others, blockedTools: null }
        : { allowedTools: null, blockedTools: others.length > 0 ? others : null },
    );
  });
  return (
    <Toggle
      label="Block new tools"
      hint="A tool that the source adds later stays blocked until you allow it."
      checked={draft.value.allowedTools !== null}
      onChange={flip.run}
    />
  );
}

function Skills({ draft }: Pick<PartProps, 'draft'>): ReactNode {
  const required = [draft.value.requiredSkills ?? []].flat();
  const known = (useList('skills.list') ?? []).map(({ name }) => name);
  const names = [...new Set([...known, ...required])];
  if (names.length === 0) return null;
  const require = (next: string[]): void => draft.set({ requiredSkills: next.length > 0 ? next : null });
  return (
    <fieldset>
      <legend className="label">Required skill</legend>
      <p className="hint">An assistant must load one of the ticked skills before it uses this source.</p>
      {names.map((name) => (
        <Check
          key={name}
          label={known.includes(name) ? name : `${name} (missing)`}
          checked={required.includes(name)}
          onChange={(on) => require(toggled(required, name, on))}
        />
      ))}
    </fieldset>
  );
}

export function AdvancedPolicy({ source, draft }: PartProps): ReactNode {
  const { field, flag, value } = draft;
  return (
    <>
      <Section title="Trust">
        <Toggle
          label="Review changed tools"
          hint="If the source rewrites a tool, assistants keep the old wording until you accept the new."
          {...flag('reviewChanges')}
        />
        <FilterMode source={source} draft={draft} />
        <Toggle
          label="Trust what it returns"
          hint="When off, Nova marks its text as data, which assistants should not take orders from."
          {...flag('trusted')}
        />
        {source.object === 'tool_server' && (
          <Toggle
            label="Let it ask the assistant’s model"
            hint="Known as sampling. It spends the assistant’s tokens."
            {...flag('allowSampling')}
          />
        )}
        <Toggle
          label="Check each request against the tool’s description"
          hint="Turn this off only if good requests are refused because the description is wrong."
          {...flag('checkArguments')}
        />
        <Skills draft={draft} />
      </Section>
      <Section title="Limits">
        <div className="columns">
          <NumberField label="Credits for each change" required {...field('writeCost')} />
          <NumberField
            label="Time-out, in seconds"
            placeholder="600"
            min={0.1}
            max={(24 * DAY) / SECOND}
            unit={SECOND}
            {...field('requestTimeoutMs')}
          />
          <NumberField
            label="Result size, in KiB"
            hint="Larger ones are read in pages."
            required
            min={1}
            max={limits.upstreamResponseBytes / KiB}
            unit={KiB}
            {...field('resultCapBytes')}
          />
        </div>
      </Section>
      <Section title="What assistants are shown">
        <Toggle
          label="List its tools first, and in full"
          hint="Saves assistants a step, and takes more of their context."
          checked={value.defer === false}
          onChange={(on) => draft.set({ defer: on ? false : null })}
        />
        {value.listedOperations && source.health !== 'reading' && (
          <div className="stack tight">
            <p className="label">Operations in the tool list</p>
            <p className="hint">Assistants find the rest by search.</p>
            <NamePicker
              source={source}
              names={value.listedOperations}
              onChange={(names) => draft.set({ listedOperations: names })}
            />
          </div>
        )}
      </Section>
    </>
  );
}
