import { expect, test } from 'vitest';
import { withAccess } from './grants.ts';

test('taking one source out of "every source" keeps the others', () => {
  const left = withAccess(['mcp:connect', '*:read', '*:write'], 'mail', 'write', false, ['files', 'mail']);
  expect(left).toEqual(['mcp:connect', '*:read', 'files:write']);
});

test('unticking "every source" grants nothing in its place', () => {
  expect(withAccess(['*:read', 'mail.send'], '*', 'read', false, ['mail'])).toEqual(['mail.send']);
});
