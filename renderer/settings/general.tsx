import { useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Settings } from '../../shared/contract/settings.ts';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { useDesktopInfo, useRoute } from '../data/queries.ts';
import { CopyDiagnostics } from '../forms/copyable.tsx';
import { Segmented, Toggle } from '../ui/choices.tsx';
import { Section } from '../ui/layout.tsx';

export function General(): ReactNode {
  const cache = useQueryClient();
  const settings = useRoute('settings.get', {});
  const desktop = useDesktopInfo();
  const update = useAction((call, patch: Partial<Settings>) => call('settings.update', patch));
  const startAtLogin = useAction(async (_call, enabled: boolean) => {
    await request('setStartAtLogin', enabled);
    await cache.invalidateQueries({ queryKey: ['desktop'] });
  });
  if (!settings || !desktop) return null;
  return (
    <div className="card padded stack">
      <Toggle
        label="Start at login"
        hint="Assistants can reach their tools only while Nova is running."
        checked={desktop.startAtLogin}
        onChange={startAtLogin.run}
      />
      <Toggle
        label="Notifications"
        hint="The approval window opens either way."
        checked={settings.notifications}
        onChange={(notifications) => update.run({ notifications })}
      />
      <div className="cluster">
        <span className="label grow">Appearance</span>
        <Segmented
          label="Appearance"
          value={settings.theme}
          options={[
            ['system', 'System'],
            ['light', 'Light'],
            ['dark', 'Dark'],
          ]}
          onChange={(theme) => update.run({ theme })}
        />
      </div>
    </div>
  );
}

export function About(): ReactNode {
  const version = useRoute('settings.overview', {})?.version ?? '';
  return (
    <Section
      title={`Nova ${version}`}
      hint="It has no telemetry. To report a problem, copy its latest errors, with your secrets masked."
      action={<CopyDiagnostics />}
    />
  );
}
