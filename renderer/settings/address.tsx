import { useState, type ReactNode } from 'react';
import { request } from '../data/bridge.ts';
import { useRoute } from '../data/queries.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { NumberField } from '../ui/fields.tsx';
import { Section } from '../ui/layout.tsx';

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

export function Address(): ReactNode {
  const url = useRoute('settings.overview', {})?.url;
  const [isChanging, setChanging] = useState(false);
  if (!url) return null;
  return (
    <Section
      title="Address"
      hint={
        <>
          <code>{url}</code>, reachable from this computer only.
        </>
      }
      action={<Button onClick={() => setChanging(true)}>Change port…</Button>}
    >
      {isChanging && <PortDialog current={Number(new URL(url).port)} onClose={() => setChanging(false)} />}
    </Section>
  );
}
