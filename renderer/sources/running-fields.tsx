import type { ReactNode } from 'react';
import { protocolVersions, type ToolServer } from '../../shared/contract/tool-servers.ts';
import { DAY, MINUTE } from '../../shared/limits.ts';
import type { Draft } from '../forms/draft.tsx';
import { Check, NumberField, Select } from '../ui/fields.tsx';

export type Running = Partial<
  Pick<ToolServer, 'isolation' | 'keepToFolders' | 'idleStopMs' | 'protocolVersion'>
>;

const ISOLATION_HINTS: Record<ToolServer['isolation'], string> = {
  session: 'It starts in that session’s project folder, and runs until the session ends, however idle.',
  connection: 'An assistant’s projects share what it remembers, such as its folder or open page.',
  shared: 'All assistants and projects share what it remembers, such as its folder or open page.',
};

function ProcessFields({ draft: { value, field, flag, set } }: { draft: Draft<Running> }): ReactNode {
  const { isolation = 'shared', idleStopMs = null } = value;
  const perSession = isolation === 'session';
  return (
    <>
      <div className="columns">
        <Select
          label="Processes"
          hint={ISOLATION_HINTS[isolation]}
          options={[
            ['session', 'One for each session, in its project'],
            ['connection', 'One for each assistant'],
            ['shared', 'One for all assistants'],
          ]}
          value={isolation}
          onChange={(next) => set({ isolation: next, keepToFolders: next === 'session' })}
        />
        {!perSession && (
          <NumberField
            label="Stop when idle, in minutes"
            required
            unit={MINUTE}
            min={0.002}
            max={(24 * DAY) / MINUTE}
            {...field('idleStopMs')}
            value={idleStopMs}
          />
        )}
      </div>
      {perSession && (
        <Check
          label="Keep to the folders in its arguments"
          hint="If its arguments name folders, Nova does not hand it a project outside them."
          {...flag('keepToFolders')}
        />
      )}
    </>
  );
}

export function RunningFields({ local, draft }: { local: boolean; draft: Draft<Running> }): ReactNode {
  return (
    <>
      {local && <ProcessFields draft={draft} />}
      <div className="columns">
        <Select
          label="Protocol version"
          options={[[null, 'Negotiated'], ...protocolVersions.map((version) => [version, version] as const)]}
          {...draft.field('protocolVersion')}
        />
      </div>
    </>
  );
}
