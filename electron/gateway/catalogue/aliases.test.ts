import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { legalName, looksLikeAlias } from './aliases.ts';

test('a legal id is kept, and an alias keeps as much of the tool name as fits', () => {
  expect(legalName('mcp', 'github', 'create_issue', 64)).toBe('mcp__github__create_issue');
  expect(legalName('mcp', 'files', 'read.file', 64)).toMatch(/^mcp__files__read_file_[\da-f]{8}$/);
  expect(legalName('mcp', 's'.repeat(56), 'create_issue', 50)).toMatch(
    /^mcp__s{22}__create_issue_[\da-f]{8}$/,
  );
});

test('any names become legal and stay distinct', async () => {
  const names = fc.uniqueArray(
    fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.stringMatching(/^x{80}[.: _]{1,3}$/)),
  );
  const property = fc.property(
    fc.stringMatching(/^[a-z]{1,56}$/),
    names,
    fc.integer({ min: 20, max: 128 }),
    (source, tools, max) => {
      const listed = tools.map((tool) => legalName('mcp', source, tool, max));
      expect(new Set(listed).size).toBe(tools.length);
      for (const [index, name] of listed.entries()) {
        expect(name).toMatch(new RegExp(`^[\\w-]{1,${max}}$`));
        expect(name === `mcp__${source}__${tools[index]}` || looksLikeAlias(name)).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 7 });
});
