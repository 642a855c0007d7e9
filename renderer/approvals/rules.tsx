import { Plus, ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import type { Rule } from '../../shared/contract/rules.ts';
import type { SourceOperation } from '../../shared/contract/sources.ts';
import { humanize, splitOperationId } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, useAssistantConnections, useSources, type Source } from '../data/lists.ts';
import { useList, useRoute } from '../data/queries.ts';
import { asksEveryTime } from '../policy/tool-switch.ts';
import { OperationPicker } from '../sources/operation-picker.tsx';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { Empty, Row, Rows, Section } from '../ui/layout.tsx';
import { Avatar, Badge } from '../ui/marks.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { Visible } from '../ui/visible.tsx';
import { count, listed, moment } from '../ui/words.ts';
import { candidatesInSchema, newRule, toTerms } from './rule-draft.ts';
import { RuleFields } from './rule-fields.tsx';
import { describeCondition } from './wording.ts';

interface NewRuleProps {
  connections: Connection[];
  sources: Source[];
  firstSource: Source;
  onClose: () => void;
}

function NewRuleDialog({ connections, sources, firstSource, onClose }: NewRuleProps): ReactNode {
  const [connectionId, setConnectionId] = useState(connections[0]?.id ?? '');
  const [source, setSource] = useState(firstSource);
  const [tools, setTools] = useState<SourceOperation[]>([]);
  const [rule, setRule] = useState(newRule);
  const [first] = tools;
  const detail = useRoute(`${routesOf(source)}.operation`, first && { id: source.id, name: first.name });
  const candidates = first && detail ? candidatesInSchema(detail.definition.inputSchema) : [];
  const choose = (next: SourceOperation[]): void => {
    setTools(next);
    // The conditions on offer are the first tool's arguments.
    if (next[0]?.id !== first?.id) setRule({ ...rule, conditions: [] });
  };
  return (
    <FormDialog
      wide
      title="New standing rule"
      lead="Let one assistant use some tools without asking you. Tools that ask every time cannot be chosen."
      submit="Save rule"
      disabled={!first}
      onClose={onClose}
      onSubmit={(call) =>
        call('rules.create', {
          connectionId,
          operationIds: tools.map(({ id }) => id),
          ...toTerms(rule, candidates, Date.now()),
        })
      }
    >
      <div className="columns">
        <Select
          label="Assistant"
          value={connectionId}
          options={connections.map(({ id, name }) => [id, name])}
          onChange={setConnectionId}
        />
        <Select
          label="Source"
          value={source.id}
          options={sources.map(({ id, name }) => [id, name])}
          onChange={(chosen) => {
            setSource(sources.find(({ id }) => id === chosen) ?? source);
            choose([]);
          }}
        />
      </div>
      <OperationPicker
        key={source.id}
        source={source}
        isChecked={(operation) => tools.some(({ id }) => id === operation.id)}
        isFixed={(operation) =>
          asksEveryTime(source, operation) && !tools.some(({ id }) => id === operation.id)
        }
        onChange={(operation, on) =>
          choose(on ? [...tools, operation] : tools.filter(({ id }) => id !== operation.id))
        }
      />
      <RuleFields rule={rule} candidates={candidates} onChange={setRule} />
    </FormDialog>
  );
}

function RuleRow({ rule }: { rule: Rule }): ReactNode {
  const tools = rule.operationIds
    .map(splitOperationId)
    .map(({ source, name }) => `“${humanize(name)}” in ${source}`);
  const terms =
    rule.conditions.length > 0
      ? `Only when ${listed(rule.conditions.map(describeCondition))}`
      : 'Whatever the details';
  const title = `${rule.connectionName} may use ${tools.length === 1 ? tools[0] : count(tools.length, 'tool')}`;
  const revoke = useAction(async (call) => {
    await confirmOrThrow({
      title: 'Revoke this rule?',
      body: [
        `${title}. ${terms}.`,
        'Nova will ask you again. To get the rule back, you would have to make it anew.',
      ],
      confirm: 'Revoke',
      destructive: true,
    });
    await call('rules.delete', { id: rule.id });
  });
  return (
    <Row
      leading={<Avatar of={rule.connectionName} />}
      title={<Visible text={title} />}
      detail={<Visible text={tools.length === 1 ? terms : `${listed(tools)}. ${terms}`} />}
    >
      <Badge tone="neutral" label={rule.expiresAt ? `Until ${moment(rule.expiresAt)}` : 'Until revoked'} />
      <Button busy={revoke.busy} onClick={() => revoke.run()}>
        Revoke…
      </Button>
    </Row>
  );
}

export function Rules(): ReactNode {
  const rules = useList('rules.list');
  const connections = useAssistantConnections();
  const sources = useSources();
  const [adding, setAdding] = useState(false);
  if (!rules || !connections || !sources) return null;
  const firstSource = sources.find(({ toolCount }) => toolCount > 0);
  const add = firstSource && connections.length > 0 && (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New rule
    </Button>
  );
  return (
    <>
      {rules.length === 0 ? (
        <Empty icon={ShieldCheck} title="No standing rules" actions={add}>
          A rule answers yes for you: for one assistant and chosen tools, perhaps only inside one folder or
          below an amount. You can make one from a prompt.
        </Empty>
      ) : (
        <Section
          title="Allowed without asking"
          hint="Working hours still apply. A changed tool, or one set to ask every time, still asks."
          action={add}
        >
          <Rows>
            {rules.map((rule) => (
              <RuleRow key={rule.id} rule={rule} />
            ))}
          </Rows>
        </Section>
      )}
      {adding && firstSource && (
        <NewRuleDialog {...{ connections, sources, firstSource }} onClose={() => setAdding(false)} />
      )}
    </>
  );
}
