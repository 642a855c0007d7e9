import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { Select, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { Callout } from '../ui/marks.tsx';
import {
  candidateFor,
  conditionOn,
  lifetimes,
  problemWith,
  testsFor,
  withTest,
  type Candidate,
  type ConditionDraft,
  type RuleDraft,
} from './rule-draft.ts';
import { argumentLabel, tests } from './wording.ts';

const absolutePath = {
  pattern: String.raw`\s*([A-Za-z]:)?[\/\\].*`,
  title: 'Enter a full path, such as /home/me/notes or C:\\Notes.',
};

interface ConditionRowProps {
  condition: ConditionDraft;
  candidates: Candidate[];
  onChange: (condition: ConditionDraft) => void;
  onRemove: () => void;
}

function ConditionRow({ condition, candidates, onChange, onRemove }: ConditionRowProps): ReactNode {
  return (
    <div className="stack tight" role="group" aria-label="Condition">
      <div className="cluster">
        <Select
          bare
          label="Detail"
          value={condition.argument}
          options={candidates.map(({ argument }) => [argument, revealed(argumentLabel(argument))])}
          onChange={(argument) => onChange(conditionOn(candidateFor(argument, candidates)))}
        />
        <Select
          bare
          label="Comparison"
          value={condition.test}
          options={testsFor(candidateFor(condition.argument, candidates)).map((test) => [test, tests[test]])}
          onChange={(test) => onChange(withTest(condition, test, candidates))}
        />
        <IconButton label="Remove condition" icon={X} onClick={onRemove} />
      </div>
      <TextField
        bare
        label="Value"
        problem={problemWith(condition, candidates)}
        required={condition.test !== 'equals'}
        type={condition.test === 'below' ? 'number' : 'text'}
        step="any"
        {...(condition.test === 'under' && absolutePath)}
        value={condition.text}
        onChange={(text) => onChange({ ...condition, text })}
      />
    </div>
  );
}

interface RuleFieldsProps {
  rule: RuleDraft;
  candidates: Candidate[];
  onChange: (rule: RuleDraft) => void;
}

export function RuleFields({ rule, candidates, onChange }: RuleFieldsProps): ReactNode {
  const { conditions } = rule;
  const next =
    candidates.find(({ argument }) => !conditions.some((used) => used.argument === argument)) ??
    candidates[0];
  return (
    <>
      <Callout tone="warn" title="Nova will not ask">
        {conditions.length > 0
          ? 'while the conditions hold, whatever the other details are.'
          : 'while this rule stands, whatever the details are.'}
      </Callout>
      <Select
        label="How long"
        value={rule.lasts}
        options={lifetimes}
        onChange={(lasts) => onChange({ ...rule, lasts })}
      />
      {conditions.length > 0 && <p className="label">Only when</p>}
      {conditions.map((condition, index) => (
        <ConditionRow
          key={index}
          condition={condition}
          candidates={candidates}
          onChange={(changed) => onChange({ ...rule, conditions: conditions.with(index, changed) })}
          onRemove={() => onChange({ ...rule, conditions: conditions.toSpliced(index, 1) })}
        />
      ))}
      {next && (
        <div>
          <Button
            icon={Plus}
            onClick={() => onChange({ ...rule, conditions: [...conditions, conditionOn(next)] })}
          >
            Add a condition
          </Button>
        </div>
      )}
    </>
  );
}
