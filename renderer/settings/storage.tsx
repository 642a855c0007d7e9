import type { ReactNode } from 'react';
import type { Settings } from '../../shared/contract/settings.ts';
import type { Workspace } from '../../shared/contract/workspaces.ts';
import { usePlace } from '../data/place.ts';
import { useRoute } from '../data/queries.ts';
import { Toggle } from '../ui/choices.tsx';
import { DraftForm, useDraft } from '../forms/draft.tsx';
import { NumberField } from '../ui/fields.tsx';
import { Panel } from '../ui/layout.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { count } from '../ui/words.ts';

/** What the new limits delete, one sentence for each that is lower than before. */
function losses(before: Settings, { detailDays, detailMegabytes, writeDays }: Settings): string[] {
  const olderThan = (days: number): string =>
    days === 0 ? 'of any age' : `older than ${count(days, 'day')}`;
  return [
    detailDays < before.detailDays &&
      `Reads and refusals ${olderThan(detailDays)} are deleted, and so are the details of changes: what was sent and what came back.`,
    detailMegabytes < before.detailMegabytes &&
      `Details beyond ${detailMegabytes.toLocaleString()} MB are deleted, starting with the busiest assistant’s oldest.`,
    writeDays < before.writeDays && `The record of changes ${olderThan(writeDays)} is deleted.`,
  ].filter((loss) => loss !== false);
}

function StorageForm({ settings, workspace }: { settings: Settings; workspace: Workspace }): ReactNode {
  const dataDir = useRoute('settings.overview', {})?.dataDir;
  const draft = useDraft({ ...settings, storeResults: workspace.storeResults });
  return (
    <DraftForm
      draft={draft}
      onSave={async (call) => {
        const lost = losses(settings, draft.value);
        if (lost.length > 0) {
          await confirmOrThrow({
            title: 'Keep less history?',
            body: [
              ...lost,
              'This happens at once, in every workspace, and cannot be undone. Activity can be exported first.',
            ],
            confirm: 'Keep less',
            destructive: true,
          });
        }
        const { storeResults, ...changes } = draft.changes;
        await call('settings.update', changes);
        if (storeResults !== undefined) await call('workspaces.update', { id: workspace.id, storeResults });
      }}
    >
      <Panel
        title="History"
        hint={
          <>
            For every workspace. It is kept in <code>{dataDir}</code>
          </>
        }
      >
        <div className="columns">
          <NumberField
            label="Days to keep details"
            hint="What was sent, and what came back."
            required
            step={1}
            max={3650}
            {...draft.field('detailDays')}
          />
          <NumberField
            label="Most space for details, in MB"
            hint="The busiest assistant’s oldest go first."
            required
            max={100_000}
            {...draft.field('detailMegabytes')}
          />
          <NumberField
            label="Days to keep a record of changes"
            hint="Who changed something, and when. Its details go with it."
            required
            min={1}
            step={1}
            max={36_500}
            {...draft.field('writeDays')}
          />
        </div>
      </Panel>
      <Panel title="Results" hint={`For the ${workspace.name} workspace.`}>
        <Toggle
          label="Keep results on this computer"
          hint="When off, nothing that a source answers is saved from now on, and an assistant gets only the beginning of a long result."
          {...draft.flag('storeResults')}
        />
      </Panel>
    </DraftForm>
  );
}

export function Storage(): ReactNode {
  const settings = useRoute('settings.get', {});
  const workspace = useRoute('workspaces.get', { id: usePlace().workspaceId });
  return settings && workspace && <StorageForm settings={settings} workspace={workspace} />;
}
