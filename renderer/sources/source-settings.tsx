import type { ReactNode } from 'react';
import type { Call } from '../data/actions.ts';
import { routesOf, useSources, type Source } from '../data/lists.ts';
import { DraftForm, useDraft } from '../forms/draft.tsx';
import { promptsLostBySource, warnOfLostPrompts } from '../policy/lost-prompts.ts';
import { count } from '../ui/words.ts';
import { saveSource } from './form/save-source.ts';
import { DisplayNameField, SourceFields } from './form/source-fields.tsx';
import { formOfSource } from './form/source-form.ts';
import { AdvancedPolicy, Asking, type Policy } from './policy-fields.tsx';
import { RunningFields, type Running } from './running-fields.tsx';
import { SourceActions } from './source-actions.tsx';

export function SourceSettings({ source }: { source: Source }): ReactNode {
  const { id, pendingChanges } = source;
  const others = useSources()?.filter((other) => other.id !== id) ?? [];
  const title = useDraft({ displayName: source.displayName ?? '' });
  const policy = useDraft<Policy>(source);
  const form = useDraft(formOfSource(source));
  const running = useDraft<Running>(source.object === 'tool_server' ? source : {});
  const drafts = [title, policy, form, running];

  const save = async (call: Call): Promise<void> => {
    const acceptsUnseen = pendingChanges > 0 && policy.changes.reviewChanges === false;
    await warnOfLostPrompts([
      ...promptsLostBySource(source, policy.value),
      ...(acceptsUnseen
        ? [`${count(pendingChanges, 'tool')} that you have not reviewed will be accepted now.`]
        : []),
    ]);
    const changes = {
      ...(title.unsaved && { displayName: title.value.displayName.trim() || null }),
      ...policy.changes,
      ...running.changes,
    };
    if (form.unsaved) await saveSource(call, source, form.value, changes);
    else await call(`${routesOf(source)}.update`, { id, ...changes });
  };

  return (
    <div className="sections">
      <DraftForm
        draft={{
          changes: { ...title.changes, ...policy.changes, ...form.changes, ...running.changes },
          discard: () => drafts.forEach((draft) => draft.discard()),
        }}
        onSave={save}
      >
        <div className="card padded stack">
          <DisplayNameField others={others} placeholder={source.name} {...title.field('displayName')} />
          <Asking source={source} draft={policy} />
          <SourceFields draft={form}>
            {source.object === 'tool_server' && (
              <RunningFields local={source.transport === 'stdio'} draft={running} />
            )}
            <AdvancedPolicy source={source} draft={policy} />
          </SourceFields>
        </div>
      </DraftForm>
      <SourceActions source={source} />
    </div>
  );
}
