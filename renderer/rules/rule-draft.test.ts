import { expect, test } from 'vitest';
import type { RuleTerms } from '../../shared/contract/rules.ts';
import {
  candidatesInArguments,
  candidatesInSchema,
  conditionOn,
  draftOfRule,
  testsFor,
  toTerms,
  withTest,
  withThoseInUse,
} from './rule-draft.ts';

test('conditions taken from a request name its values, with their types kept', () => {
  const input = { 'a/b~': '007', body: { amount: 7, urgent: false, tags: ['x'], note: null } };
  const candidates = candidatesInArguments(input);
  const { conditions, expiresAt } = toTerms(
    { conditions: candidates.map(conditionOn), except: [], lasts: 1000 },
    candidates,
    0,
  );
  expect(conditions.map(({ value }) => value)).toEqual(['007', 7, false, ['x'], null]);
  expect(conditions.map(({ argument }) => argument)).toEqual([
    '/a~1b~0',
    '/body/amount',
    '/body/urgent',
    '/body/tags',
    '/body/note',
  ]);
  expect(expiresAt).toBe('1970-01-01T00:00:01.000Z');
});

test.each([
  ['/home/me/notes/plan.md', '/home/me/notes'],
  ['C:\\Notes\\plan.md', 'C:\\Notes'],
  ['/home/me/notes', '/home/me/notes'],
  ['/home/me/.ssh', '/home/me/.ssh'],
  ['/plan.md', '/plan.md'],
  ['C:\\plan.md', 'C:\\plan.md'],
])('a folder condition on %s starts from %s, unless the person has typed one', (path, folder) => {
  const candidates = candidatesInArguments({ path });
  const exact = conditionOn(candidates[0]!);
  const inFolder = withTest(exact, 'under', candidates);
  expect(inFolder.text).toBe(folder);
  expect(withTest(inFolder, 'equals', candidates)).toEqual(exact);
  expect(withTest({ ...exact, text: '/typed/a.md' }, 'under', candidates).text).toBe('/typed/a.md');
});

test('a folder whose name looks like a file is its own starting value', () => {
  const candidates = candidatesInArguments({ path: '/home/me/Documents/example.com' }, 'create_directory');
  expect(withTest(conditionOn(candidates[0]!), 'under', candidates).text).toBe(
    '/home/me/Documents/example.com',
  );
});

test('only comparisons that can hold are offered, and all of them where the type is unknown', () => {
  const onText = ['under', 'inProject', 'matches', 'host', 'readsOnly'];
  const inRequest = candidatesInArguments({ to: 'a', paths: ['/a'], amount: 7, urgent: true });
  expect(inRequest.map(testsFor)).toEqual([
    ['equals', 'oneOf', 'below', ...onText],
    ['equals', 'oneOf', 'totalBelow', ...onText],
    ['equals', 'oneOf', 'below'],
    ['equals'],
  ]);
  const properties = { copies: { type: 'integer' }, limit: { type: ['number', 'null'] } };
  expect(candidatesInSchema({ properties }).map(testsFor)).toEqual([
    ['equals', 'oneOf', 'below'],
    ['equals', 'oneOf', 'below', 'totalBelow', ...onText],
  ]);
});

test('a saved rule keeps every term that is not edited, and an edited value keeps its type', () => {
  const saved: RuleTerms = {
    conditions: [
      { argument: 'copies', test: 'equals', value: 7 },
      { argument: '/tags', test: 'oneOf', value: [' a', 'two\nlines', 3, null] },
      { argument: '/items', test: 'totalBelow', value: 500, fields: ['a,b', 'price'] },
    ],
    except: [{ argument: '*', test: 'inProject' }],
    expiresAt: '2030-01-01T00:00:00.000Z',
  };
  const draft = draftOfRule(saved);
  const candidates = withThoseInUse([], draft);
  expect(toTerms(draft, candidates, 0)).toEqual(saved);

  const conditions = draft.conditions.with(0, { ...draft.conditions[0]!, text: '8' });
  expect(toTerms({ ...draft, conditions }, candidates, 0).conditions).toEqual(
    saved.conditions.with(0, { argument: 'copies', test: 'equals', value: 8 }),
  );
});
