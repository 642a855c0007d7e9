import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { Help } from './help.ts';

const folder = mkdtempSync(join(tmpdir(), 'nova-help-'));
afterAll(() => rmSync(folder, { recursive: true }));

const padding = 'Each row of the list says the same dull thing again.\n\n'.repeat(30);
const hours = `# Working hours\n\nWhen an assistant\nmay act.\n\n## Days off\n\n${padding}A holiday removes that day's windows.\n`;
writeFileSync(join(folder, 'hours.md'), hours);
writeFileSync(
  join(folder, 'secrets.md'),
  '# Secrets\r\n\r\nWhere keys are kept.\r\n\r\n## Rotating\r\n\r\nRotate a secret.\r\n',
);
writeFileSync(join(folder, 'notes.txt'), 'Not a page.');
const help = new Help(pathToFileURL(folder));

test('lists each page with its title and first paragraph', () => {
  expect(help.list()).toEqual([
    { key: 'hours', title: 'Working hours', summary: 'When an assistant may act.' },
    { key: 'secrets', title: 'Secrets', summary: 'Where keys are kept.' },
  ]);
});

test.each(['hours', 'hours.md#days-off', 'nova://help/hours'])('%s names a page', (key) => {
  expect(help.article(key)).toEqual({ key: 'hours', title: 'Working hours', markdown: hours });
});

test.each(['missing', '../hours', 'notes.txt', '__proto__'])(
  '%s names none, and the error lists those there are',
  (key) => {
    expect(() => help.article(key)).toThrow(
      expect.objectContaining({ code: 'article_not_found', detail: { keys: ['hours', 'secrets'] } }),
    );
  },
);

test('a search gives the passage that answers, even from the end of a long section', async () => {
  expect(await help.search('holidays', 5)).toEqual([
    { key: 'hours', title: 'Working hours', excerpt: "A holiday removes that day's windows." },
  ]);
});

test('a search gives each page once, within the limit, and nothing for other subjects', async () => {
  expect((await help.search('secrets', 5)).map(({ key }) => key)).toEqual(['secrets']);
  expect(await help.search('secrets and hours', 1)).toHaveLength(1);
  expect(await help.search('penguin', 5)).toEqual([]);
});

test('a page for contributors comes after the others, unless it is asked for', async () => {
  const manual = new Help(new URL('../../docs/', import.meta.url));
  const firstFor = async (query: string) => (await manual.search(query, 1))[0]?.key;
  for (const query of ['why was my call refused', 'add an assistant', 'run the tests'])
    expect(await firstFor(query), query).not.toMatch(/architecture|contributing/);
  expect(await firstFor('the architecture of the gate')).toBe('architecture');
});
