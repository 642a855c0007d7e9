import { expect, test } from 'vitest';
import { humanize, splitOperationId } from './titles.ts';

test.each([
  ['send_invoice', 'Send invoice'],
  ['accountId', 'Account ID'],
  ['repos/create-fork', 'Repos create fork'],
  ['apis_idle_urls', 'APIs idle URLs'],
  ['__proto__', '__proto__'],
  ['a\u202Eb', 'a\u202Eb'],
])('%j reads as %j', (name, title) => {
  expect(humanize(name)).toBe(title);
});

test('an operation id is split at its first two separators only', () => {
  expect(splitOperationId('mcp__mail__send__now')).toEqual({ source: 'mail', name: 'send__now' });
  expect(splitOperationId('whoami')).toEqual({ source: null, name: 'whoami' });
});
