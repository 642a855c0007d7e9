import { useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { Settings } from '../../shared/contract/settings.ts';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { useDesktopInfo, useRoute } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Segmented, Toggle } from '../ui/choices.tsx';
import { NumberField } from '../ui/fields.tsx';
import { CopyDiagnostics } from '../forms/copyable.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { Facts, Panel } from '../ui/layout.tsx';

function PortDialog({ current, onClose }: { current: number; onClose: () => void }): ReactNode {
  const [port, setPort] = useState<number | null>(current);
  return (
    <FormDialog
      title="Change the port"
      lead="Calls in progress are cut off. Assistants that use the bridge find the new port by themselves; those set up with an address need the new one."
      submit="Change port"
      disabled={port === current}
      onSubmit={() => request('changePort', port ?? current)}
      onClose={onClose}
    >
      <NumberField
        label="Port"
        name="port"
        required
        min={1}
        max={65_535}
        step={1}
        value={port}
        onChange={setPort}
      />
    </FormDialog>
  );
}

export function General(): ReactNode {
  const cache = useQueryClient();
  const settings = useRoute('settings.get', {});
  const overview = useRoute('settings.overview', {});
  const desktop = useDesktopInfo();
  const [changingPort, setChangingPort] = useState(false);
  const update = useAction((call, patch: Partial<Settings>) => call('settings.update', patch));
  const startAtLogin = useAction(async (_call, enabled: boolean) => {
    await request('setStartAtLogin', enabled);
    await cache.invalidateQueries({ queryKey: ['desktop'] });
  });
  if (!settings || !overview || !desktop) return null;
  return (
    <>
      <Panel title="This computer">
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
        <div className="cluster">
          <div className="grow">
            <p className="label">Address</p>
            <p className="hint">
              <code>{overview.url}</code>, reachable from this computer only.
            </p>
          </div>
          <Button onClick={() => setChangingPort(true)}>Change port…</Button>
        </div>
      </Panel>
      <Panel title="About">
        <Facts
          facts={{
            Version: overview.version,
            'Data folder': <code>{overview.dataDir}</code>,
            Telemetry: 'None. Nova sends nothing about you anywhere.',
          }}
        />
        <div className="cluster">
          <div className="grow">
            <p className="label">Reporting a problem</p>
            <p className="hint">Versions, Nova’s state and its latest errors, with your secrets masked.</p>
          </div>
          <CopyDiagnostics />
        </div>
      </Panel>
      {changingPort && (
        <PortDialog current={Number(new URL(overview.url).port)} onClose={() => setChangingPort(false)} />
      )}
    </>
  );
}
