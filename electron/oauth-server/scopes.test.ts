import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromScope, toScope } from './scopes.ts';

test('an ordinary permission is its own scope', () => {
  expect(toScope(['mcp:connect', '*:read', 'github.issues/create'])).toBe(
    'mcp:connect *:read github.issues/create',
  );
});

test('any permission makes a legal scope, and comes back the same', async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(fc.string({ unit: 'binary', minLength: 1 })), (names) => {
      const permissions = [...names, 'a "b" 100%20 \\'].map((name) => `server.${name}`);
      expect(toScope(permissions)).toMatch(/^[ \x21\x23-\x5b\x5d-\x7e]+$/);
      expect(fromScope(toScope(permissions))).toEqual(permissions);
    }),
    { seed: 1 },
  );
});
