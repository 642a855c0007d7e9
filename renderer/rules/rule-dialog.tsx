import { useRef, useState, type ReactNode } from 'react';
import { stringify } from 'safe-stable-stringify';
import type { Connection } from '../../shared/contract/connections.ts';
import type { Rule, RuleBody, RuleEffect } from '../../shared/contract/rules.ts';
import { EVERY } from '../../shared/rules/every.ts';
import { sourceTitle } from '../../shared/titles.ts';
import type { Call } from '../data/actions.ts';
import { isRefusal } from '../data/bridge.ts';
import { routesOf, type Source, useSourceTitles } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useRoute } from '../data/queries.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { warnOfLostPrompts } from '../policy/lost-prompts.ts';
import { idPrefixOf } from '../policy/tool-ids.ts';
import { asksEveryTime } from '../policy/tool-switch.ts';
import { OperationPicker } from '../sources/operation-picker.tsx';
import { toggled } from '../ui/arrays.ts';
import { Segmented } from '../ui/choices.tsx';
import { Check, Select } from '../ui/fields.tsx';
import {
  candidatesInSchema,
  draftOfRule,
  newRule,
  termsSoFar,
  toTerms,
  withThoseInUse,
} from './rule-draft.ts';
import { RuleFields } from './rule-fields.tsx';
import { RuleSummary } from './rule-summary.tsx';

interface RuleDialogProps {
  /** The rule to change. Without it, a new one is made. */
  saved: Rule | undefined;
  connections: Connection[];
  sources: Source[];
  onClose: () => void;
}

/** One that has run out or been revoked meanwhile is gone already. */
async function revoke(call: Call, id: string): Promise<void> {
  await call('rules.delete', { id }).catch((error: unknown) => {
    if (!isRefusal(error, 'rule_not_found')) throw error;
  });
}

export function RuleDialog({ saved, connections, sources, onClose }: RuleDialogProps): ReactNode {
  const { workspaceId } = usePlace();
  const sourceTitles = useSourceTitles();
  const [effect, setEffect] = useState<RuleEffect>(saved?.effect ?? 'allow');
  const [connectionId, setConnectionId] = useState(saved ? saved.connectionId : (connections[0]?.id ?? null));
  const [source, setSource] = useState(() => {
    if (!saved) return sources.find(({ toolCount }) => toolCount > 0);
    if (saved.operationIds.includes(EVERY)) return undefined;
    return sources.find((each) => saved.operationIds.some((id) => id.startsWith(idPrefixOf(each))));
  });
  const [chosenIds, choose] = useState(saved?.operationIds ?? []);
  const [rule, setRule] = useState(saved ? draftOfRule(saved) : newRule);
  // After a save that failed halfway, also the rule that it made.
  const standing = useRef(saved ? [saved.id] : []);
  const prefix = source ? idPrefixOf(source) : '';
  const allTools = prefix + EVERY;
  const takesAll = !source || chosenIds.includes(allTools);
  // The details on offer are the first tool's arguments.
  const first = takesAll ? undefined : chosenIds.find((id) => id.startsWith(prefix));
  const detail = useRoute(
    `${source ? routesOf(source) : 'apis'}.operation`,
    source && first ? { id: source.id, name: first.slice(prefix.length) } : undefined,
  );
  const candidates = withThoseInUse(
    first && detail ? candidatesInSchema(detail.definition.inputSchema) : [],
    rule,
  );
  const scope = { effect, connectionId, operationIds: source ? chosenIds : [EVERY] };
  const save = async (call: Call): Promise<void> => {
    const wanted = { ...scope, ...toTerms(rule, candidates, Date.now()) };
    const replaced = standing.current;
    if (replaced.length === 1 && stringify({ ...saved, ...wanted }) === stringify(saved)) return;
    if (saved && saved.effect !== 'allow' && effect === 'allow')
      await warnOfLostPrompts(['What this rule has held back will go ahead without asking.']);
    // The new one comes first, so that a failure loses no rule and a denial has no gap.
    standing.current = [...replaced, (await call('rules.create', wanted)).id];
    for (const id of replaced) await revoke(call, id);
  };
  const terms = scope.operationIds.length > 0 ? termsSoFar(rule, candidates, Date.now()) : undefined;
  const body: RuleBody | undefined = terms && { ...scope, ...terms };
  const connectionName = connections.find(({ id }) => id === connectionId)?.name ?? '';
  return (
    <FormDialog
      wide
      title={saved ? 'Change this rule' : 'New standing rule'}
      submit="Save rule"
      disabled={scope.operationIds.length === 0}
      warning={
        <RuleSummary
          rule={body}
          connectionName={connectionName}
          sourceTitles={sourceTitles}
          workspaceId={workspaceId}
        />
      }
      onClose={onClose}
      onSubmit={save}
    >
      <div>
        <Segmented
          label="What the rule does"
          value={effect}
          options={[
            ['allow', 'Allow without asking'],
            ['ask', 'Always ask'],
            ['deny', 'Deny'],
          ]}
          tones={{ allow: 'good', ask: 'warn', deny: 'danger' }}
          onChange={(chosen) => {
            setEffect(chosen);
            // A restriction that ran out after an hour would be a surprise.
            const allows = chosen === 'allow';
            const usual = allows ? newRule.lasts : null;
            const isAsSaved = saved && allows === (saved.effect === 'allow');
            if (allows !== (effect === 'allow'))
              setRule({ ...rule, lasts: isAsSaved ? saved.expiresAt : usual });
          }}
        />
      </div>
      <div className="columns">
        <Select<string | null>
          label="Assistant"
          value={connectionId}
          options={[...connections.map(({ id, name }) => [id, name] as const), [null, 'Every assistant']]}
          onChange={setConnectionId}
        />
        <Select<string | null>
          label="Source"
          value={source?.id ?? null}
          options={[...sources.map((each) => [each.id, sourceTitle(each)] as const), [null, 'Every source']]}
          onChange={(chosen) => {
            setSource(sources.find(({ id }) => id === chosen));
            choose([]);
          }}
        />
      </div>
      {source && (
        <Check
          label="All of its tools, also future ones"
          checked={takesAll}
          onChange={(all) =>
            choose(
              toggled(
                chosenIds.filter((id) => !id.startsWith(prefix)),
                allTools,
                all,
              ),
            )
          }
        />
      )}
      {source && !takesAll && (
        <OperationPicker
          key={source.id}
          source={source}
          isChecked={({ id }) => chosenIds.includes(id)}
          isFixed={(operation) =>
            effect === 'allow' && asksEveryTime(source, operation) && !chosenIds.includes(operation.id)
          }
          onChange={({ id }, on) => choose(toggled(chosenIds, id, on))}
        />
      )}
      <RuleFields rule={rule} candidates={candidates} onChange={setRule} />
    </FormDialog>
  );
}
