import { Plus, X } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import type { Condition } from '../../shared/contract/rules.ts';
import { moment } from '../../shared/moments.ts';
import { EVERY } from '../../shared/rules/every.ts';
import { kindOfGlob, readyMadeWords } from '../../shared/rules/sentence.ts';
import { capitalized } from '../../shared/text.ts';
import { fieldName } from '../../shared/titles.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Select, TextArea, TextField } from '../ui/fields.tsx';
import { revealed } from '../ui/hidden-characters.ts';
import { bringIntoView } from '../ui/scrolling.ts';
import { Visible } from '../ui/visible.tsx';
import {
  candidateFor,
  conditionOn,
  lifetimes,
  problemWith,
  takesValue,
  testsFor,
  withTest,
  type Candidate,
  type ConditionDraft,
  type RuleDraft,
} from './rule-draft.ts';

const TESTS: Record<Condition['test'], string> = {
  equals: 'is exactly',
  oneOf: 'is one of',
  below: 'is less than',
  totalBelow: 'adds up to less than',
  under: 'is in the folder',
  inProject: 'is in the project',
  matches: 'fits the pattern',
  host: 'is on the host',
  readsOnly: 'is SQL that only reads',
};

const INPUTS: Partial<
  Record<Condition['test'], Partial<Omit<ComponentProps<'input'>, 'value' | 'onChange' | 'name'>>>
> = {
  below: { type: 'number', step: 'any' },
  totalBelow: { type: 'number', step: 'any' },
  under: {
    pattern: String.raw`\s*([A-Za-z]:)?[\/\\].*`,
    title: 'Enter a full path, such as /home/me/notes or C:\\Notes.',
    placeholder: 'A folder’s full path',
  },
  matches: { placeholder: 'Such as *.pem, or *@example.com' },
  host: { placeholder: 'Such as localhost, or docs.example.com' },
};

interface ConditionProps {
  condition: ConditionDraft;
  candidates: Candidate[];
  onChange: (condition: ConditionDraft) => void;
}

function Value({ condition, candidates, onChange }: ConditionProps): ReactNode {
  const { test, text, fields = '' } = condition;
  if (!takesValue(test)) return null;
  const value = {
    bare: true,
    label: 'Value',
    problem: problemWith(condition, candidates),
    required: test !== 'equals',
    value: text,
    onChange: (typed: string) => onChange({ ...condition, text: typed }),
  };
  if (test === 'oneOf') return <TextArea {...value} placeholder="One on each line" />;
  return (
    <>
      <TextField {...value} {...INPUTS[test]} />
      {test === 'totalBelow' && (
        <TextField
          label="Fields to multiply for each item"
          placeholder="Such as quantity, unit_price"
          required
          value={fields}
          onChange={(typed) => onChange({ ...condition, fields: typed })}
        />
      )}
    </>
  );
}

/** A pattern that Nova wrote is too long to edit, so it shows in words and can only be removed. */
function wordsFor({ saved }: ConditionDraft): string | undefined {
  if (saved?.test !== 'matches' || saved.argument !== EVERY) return undefined;
  const words = readyMadeWords(saved.value);
  return words && capitalized(`${kindOfGlob(saved.value)} ${words}`);
}

interface ListProps {
  heading: string;
  noun: 'Condition' | 'Exception';
  conditions: ConditionDraft[];
  candidates: Candidate[];
  onChange: (conditions: ConditionDraft[]) => void;
}

function Conditions({ heading, noun, conditions, candidates, onChange }: ListProps): ReactNode {
  if (conditions.length === 0) return null;
  const details = candidates.map(
    ({ argument }) =>
      [argument, argument === EVERY ? 'Whichever fits the test' : revealed(fieldName(argument))] as const,
  );
  return (
    <>
      <p className="label">{heading}</p>
      {conditions.map((condition, index) => {
        const change = (changed: ConditionDraft): void => onChange(conditions.with(index, changed));
        const remove = (
          <IconButton
            label={`Remove ${noun.toLowerCase()}`}
            icon={X}
            onClick={() => onChange(conditions.toSpliced(index, 1))}
          />
        );
        const words = wordsFor(condition);
        if (words) {
          return (
            <div key={index} className="cluster" role="group" aria-label={noun}>
              <p className="grow">
                <Visible text={words} />
              </p>
              {remove}
            </div>
          );
        }
        const tests = new Set([...testsFor(candidateFor(condition.argument, candidates)), condition.test]);
        return (
          <div
            key={index}
            className="stack tight rule-condition"
            role="group"
            aria-label={noun}
            ref={bringIntoView}
          >
            <div className="cluster">
              <Select
                bare
                label="Detail"
                value={condition.argument}
                options={details}
                onChange={(argument) => change(conditionOn(candidateFor(argument, candidates)))}
              />
              <Select
                bare
                label="Comparison"
                value={condition.test}
                options={[...tests].map((test) => [test, TESTS[test]])}
                onChange={(test) => change(withTest(condition, test, candidates))}
              />
              {remove}
            </div>
            <Value condition={condition} candidates={candidates} onChange={change} />
          </div>
        );
      })}
    </>
  );
}

interface RuleFieldsProps {
  rule: RuleDraft;
  candidates: Candidate[];
  onChange: (rule: RuleDraft) => void;
}

export function RuleFields({ rule, candidates: named, onChange }: RuleFieldsProps): ReactNode {
  const candidates = [...named, { argument: EVERY }];
  const [start] = useState(rule.lasts);
  const add = (list: 'conditions' | 'except'): void => {
    const unused = named.find(({ argument }) => !rule[list].some((used) => used.argument === argument));
    onChange({ ...rule, [list]: [...rule[list], conditionOn(unused ?? { argument: EVERY })] });
  };
  return (
    <>
      <Select<RuleDraft['lasts']>
        label="How long"
        value={rule.lasts}
        options={typeof start === 'string' ? [[start, `Until ${moment(start)}`], ...lifetimes] : lifetimes}
        onChange={(lasts) => onChange({ ...rule, lasts })}
      />
      <Conditions
        heading="Only when"
        noun="Condition"
        conditions={rule.conditions}
        candidates={candidates}
        onChange={(conditions) => onChange({ ...rule, conditions })}
      />
      <Conditions
        heading="Unless"
        noun="Exception"
        conditions={rule.except}
        candidates={candidates}
        onChange={(except) => onChange({ ...rule, except })}
      />
      <div className="cluster">
        <Button icon={Plus} onClick={() => add('conditions')}>
          Add a condition
        </Button>
        <Button icon={Plus} onClick={() => add('except')}>
          Add an exception
        </Button>
      </div>
    </>
  );
}
