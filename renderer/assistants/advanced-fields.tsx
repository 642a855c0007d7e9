import type { ComponentProps, ReactNode } from 'react';
import type { Connection, ConnectionSettings } from '../../shared/contract/connections.ts';
import { SECOND } from '../../shared/limits.ts';
import { CONNECT } from '../../shared/permissions.ts';
import { useList, useRoute } from '../data/queries.ts';
import type { Draft } from '../forms/draft.tsx';
import { toggled } from '../ui/arrays.ts';
import { Toggle } from '../ui/choices.tsx';
import { NumberField, Select } from '../ui/fields.tsx';
import { Section } from '../ui/layout.tsx';
import { count } from '../ui/words.ts';

export type Editable = ConnectionSettings & Pick<Connection, 'permissions'>;

/** Shows only once there is a webhook to choose. */
function WebhookChoice(props: Omit<ComponentProps<typeof Select<string | null>>, 'options'>): ReactNode {
  const webhooks = useList('webhooks.list') ?? [];
  if (webhooks.length === 0 && props.value === null) return null;
  return (
    <Select options={[[null, 'None'], ...webhooks.map(({ id, name }) => [id, name] as const)]} {...props} />
  );
}

function useToolListCost(id: string): string | undefined {
  const cost = useRoute('connections.toolListCost', { id });
  if (!cost) return undefined;
  const tokens = cost.tokens.toLocaleString('en', { maximumSignificantDigits: 2 });
  return `As saved: ${count(cost.tools, 'tool')}, about ${tokens} tokens in each request to its model.`;
}

export function AdvancedFields({
  connection,
  draft,
}: {
  connection: Connection;
  draft: Draft<Editable>;
}): ReactNode {
  const { field } = draft;
  const { permissions } = draft.value;
  const cost = useToolListCost(connection.id);
  const left = connection.creditsLeft === null ? '' : ` ${connection.creditsLeft} left today.`;
  return (
    <>
      <Section title="Access">
        <Toggle
          label="May connect as an assistant"
          hint="When off, its token works only for scripts that call the REST API."
          checked={permissions.includes(CONNECT)}
          onChange={(on) => draft.set({ permissions: toggled(permissions, CONNECT, on) })}
        />
        <div className="columns">
          <Select
            label="Your other workspaces"
            hint="It can act only in this one either way."
            options={[
              ['person', 'It may see their names'],
              ['machine', 'Hidden from it'],
            ]}
            {...field('kind')}
          />
          <NumberField
            label="Seconds to wait for your yes"
            hint="You can still approve after that."
            required
            unit={SECOND}
            {...field('approvalWaitMs')}
          />
        </div>
        <WebhookChoice
          label="Approval hook"
          hint="A webhook that may answer before you are asked."
          {...field('approvalHookId')}
        />
      </Section>
      <Section title="Limits">
        <div className="columns">
          <NumberField
            label="Calls a minute"
            placeholder="No limit"
            min={1}
            step={1}
            {...field('callsPerMinute')}
          />
          <NumberField
            label="Credits a day"
            placeholder="No limit"
            hint={`Reading is free; a change costs its source’s price.${left}`}
            {...field('dailyCredits')}
          />
        </div>
      </Section>
      <Section title="What it is shown" hint="Nova picks fitting values for the assistants that it knows.">
        <div className="columns">
          <Select
            label="Tool list"
            hint={cost}
            options={[
              ['deferred', 'Names first, details on demand'],
              ['full', 'Every tool in full'],
              ['search', 'Search only'],
            ]}
            {...field('toolLoading')}
          />
          <Select
            label="Includes"
            options={[
              ['granted', 'Only tools that it may use'],
              ['all', 'Also tools that it may not use'],
            ]}
            {...field('listing')}
          />
        </div>
        {draft.value.toolLoading !== 'full' && (
          <Toggle
            label="Name each tool’s arguments"
            hint="For models that send only the arguments that they were shown, such as Gemini."
            {...draft.flag('outlineArguments')}
          />
        )}
        <div className="columns">
          <NumberField
            label="Most tools listed"
            hint="It finds the rest by search."
            required
            min={1}
            step={1}
            {...field('maxListedTools')}
          />
          <NumberField
            label="Longest tool name"
            hint="Longer names get an alias."
            required
            min={20}
            max={128}
            step={1}
            {...field('maxNameLength')}
          />
        </div>
        <div className="columns">
          <NumberField
            label="Seconds until a call becomes a job"
            hint="Keep this under the assistant’s own time-out."
            required
            min={0.1}
            unit={SECOND}
            {...field('jobAfterMs')}
          />
          <WebhookChoice
            label="Result handler"
            hint="A webhook for large results, if the workspace does not store them."
            {...field('resultHandlerId')}
          />
        </div>
      </Section>
    </>
  );
}
