import { useState, type ReactNode } from 'react';
import type { SourceOperationDetail } from '../../shared/contract/sources.ts';
import { overrideOf } from '../../shared/policy/approval-policy.ts';
import { operationTitle } from '../../shared/titles.ts';
import { routesOf, useAssistantConnections, type Source } from '../data/lists.ts';
import { useRoute } from '../data/queries.ts';
import { toggled } from '../ui/arrays.ts';
import { LongText } from '../ui/data-view.tsx';
import { Check, Select } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { Callout } from '../ui/marks.tsx';
import { ResultView } from '../ui/result-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { besidesTitle } from '../ui/words.ts';
import { ArgumentFields } from './argument-fields.tsx';
import { inputsOf, toArguments } from './argument-inputs.ts';
import { asksEveryTime, withApproval, withOverride } from '../policy/tool-switch.ts';
import { tryAsPerson, type TrialResult } from './try-tool.ts';
import type { ChangeTool } from './use-tool-change.ts';

interface ToolProps {
  source: Source;
  change: ChangeTool;
}

function ToolOptions({ source, tool, change }: ToolProps & { tool: SourceOperationDetail }): ReactNode {
  const { name } = tool;
  const override = overrideOf(source, name);
  // A change is judged from the source's own claim, since `tool.readOnly` includes the present override.
  const asClaimed = { ...tool, readOnly: tool.definition.annotations?.readOnlyHint === true };
  const asksAnyway = asksEveryTime(withApproval(source, name, undefined), tool);
  const checked = asksEveryTime(source, tool);
  const fixed = checked && asksAnyway;
  const whyFixed =
    tool.review === 'changed'
      ? 'It has changed, so Nova asks until you have reviewed it.'
      : 'Its source is set to ask every time. To stop that for this tool, set it to Allow.';
  return (
    <details>
      <summary>Options for this tool</summary>
      <div className="stack tight">
        <Select
          label="Treat it as"
          hint={
            tool.review === 'accepted'
              ? undefined
              : 'Until you have reviewed it, it counts as making changes.'
          }
          value={override.readOnly}
          options={[
            [undefined, 'What the source says'],
            [true, 'Only reading'],
            [false, 'Making changes'],
          ]}
          onChange={(readOnly) =>
            change(asClaimed, (policy) => ({
              overrides: withOverride(policy, name, { readOnly }),
            }))
          }
        />
        <Check
          label="Ask every time"
          hint={fixed ? whyFixed : 'Even with a standing rule, or with “Ask before changes” off.'}
          checked={checked}
          disabled={fixed}
          onChange={(on) =>
            change(asClaimed, (policy) => ({
              overrides: withOverride(policy, name, { approval: on ? 'ask' : undefined }),
            }))
          }
        />
        <Check
          label="Always run as a background job"
          hint="For slow tools. The assistant fetches the result later."
          checked={source.asyncTools?.includes(name) ?? false}
          onChange={(on) =>
            change(tool, ({ asyncTools }) => ({ asyncTools: toggled(asyncTools ?? [], name, on) }))
          }
        />
      </div>
    </details>
  );
}

const OWN_TRY = 'This is a real call, made by you. Nova asks first where it would ask for an assistant.';

function obstacleTo(
  { enabled }: Source,
  { blocked }: SourceOperationDetail,
  paused = false,
): string | undefined {
  if (paused) return 'Nova is paused. To try it, press Resume all.';
  if (!enabled) return 'To try it, turn its source on under Settings.';
  return blocked ? 'It is blocked. To try it, set it to Ask or Allow.' : undefined;
}

function showWhenDrawn(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

/** What a tool does, its own options, and "Try it". */
export function ToolDialog({
  source,
  name,
  change,
  onClose,
}: ToolProps & { name: string; onClose: () => void }): ReactNode {
  const tool = useRoute(`${routesOf(source)}.operation`, { id: source.id, name });
  const connections = useAssistantConnections();
  const settings = useRoute('settings.get', {});
  /** Null is the person themselves. */
  const [chosenId, setChosenId] = useState<string | null>();
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const [answer, setAnswer] = useState<TrialResult | null>(null);
  const [tried, setTried] = useState(typed);
  if (!tool || !connections) return null;
  const connectionId = chosenId === undefined ? (connections[0]?.id ?? null) : chosenId;
  const obstacle = obstacleTo(source, tool, settings?.paused);
  const description = besidesTitle(tool.definition.description, tool.title);
  const inputs = inputsOf(tool.definition.inputSchema);
  return (
    <FormDialog
      wide
      staysOpen
      title={<Visible text={operationTitle(tool)} />}
      lead={
        <code>
          <Visible text={tool.method ? `${tool.name} · ${tool.method} ${tool.path}` : tool.name} />
        </code>
      }
      submit="Try it"
      cancel="Close"
      savesNothing
      unsaved={typed !== tried && [...typed.values()].some(Boolean)}
      disabled={obstacle !== undefined}
      onClose={onClose}
      onSubmit={async (call) => {
        setAnswer(null);
        const args = toArguments(inputs, typed);
        setAnswer(
          await (connectionId
            ? call('operations.try', { id: tool.id, arguments: args, connectionId })
            : tryAsPerson(call, source, tool, args)),
        );
        setTried(typed);
      }}
    >
      {description && (
        <div>
          <LongText text={description} />
        </div>
      )}
      <ToolOptions source={source} tool={tool} change={change} />
      {obstacle && <Callout tone="neutral">{obstacle}</Callout>}
      {connections.length > 0 ? (
        <Select
          label="Try it as"
          hint={
            connectionId
              ? 'This is a real call, under that assistant’s permissions, hours and approvals.'
              : OWN_TRY
          }
          value={connectionId}
          options={[...connections.map((each) => [each.id, each.name] as const), [null, 'Myself']]}
          onChange={setChosenId}
        />
      ) : (
        <p className="hint">{OWN_TRY}</p>
      )}
      <ArgumentFields
        inputs={inputs}
        typed={typed}
        onChange={(key, text) => setTyped(new Map(typed).set(key, text))}
      />
      {answer && (
        <div ref={showWhenDrawn} className="stack tight" role="status">
          <h3>Result</h3>
          <ResultView answer={answer} />
          {answer.shortened && <p className="hint">It is too long to show whole. This is its beginning.</p>}
        </div>
      )}
    </FormDialog>
  );
}
