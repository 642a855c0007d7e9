import * as fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { applyChange, undoEdit, type Change } from './edits.ts';
import { entriesAt, valueAt } from './format.ts';
import { yamlFormat } from './yaml-format.ts';

const entry = { name: 'nova', cmd: 'C:\\Nova "1": #2', args: ['bridge'], envs: { ONE: '1', ON: 'yes' } };
const connect = { keys: ['servers', 'nova'], value: entry };
const lines = (...parts: string[]) => parts.join('\n');

const bodies = [
  ['cmd: a # why', 'args: [x, "y, z"]'],
  ['args:', '- x', '# between', '- {y: 1}'],
  ['note: |', '  servers:', '', '    # not a comment'],
  ['note: one', '  two', 'envs:'],
  ['<<: *shared', "url: 'http://x/#y'"],
];

/** The ways that YAML can spell an object or a list of servers, with other settings around it. */
const config = fc
  .record({
    names: fc.uniqueArray(fc.constantFrom('a', 'b-c', 'é 😀', 'x: y', 'constructor'), { maxLength: 3 }),
    body: fc.array(fc.constantFrom(...bodies), { minLength: 3, maxLength: 3 }),
    inList: fc.constantFrom(true as const, undefined),
    style: fc.constantFrom('block', 'block', 'flow', 'spread', 'absent'),
    nothing: fc.constantFrom('', ' ~', ' null', 'brackets'),
    step: fc.constantFrom('', '  ', '    '),
    start: fc.constantFrom('', '# mine\n', '---\n'),
    comment: fc.constantFrom('', ' # {mine}: -'),
    after: fc.constantFrom([], ['', '# next', 'other:', '  servers: [1]']),
    ending: fc.constantFrom('', '\n', '\n\n# end', '\n...\n'),
    newLine: fc.constantFrom('\n', '\r\n'),
  })
  .map(({ names, body, inList, style, nothing, step, start, comment, after, ending, newLine }) => {
    const [open, close] = inList ? '[]' : '{}';
    const quoted = names.map((name) => JSON.stringify(name));
    const inline = quoted.map((name) => (inList ? `{name: ${name}, cmd: a}` : `${name}: {cmd: a}`));
    const block = quoted.flatMap((name, at) =>
      [`# on ${at}`, inList ? `- name: ${name}` : `${name}:`, ...body[at]!.map((line) => `  ${line}`)].map(
        (line) => (step || (inList ? '' : ' ')) + line,
      ),
    );
    const servers = {
      block:
        names.length > 0
          ? [`servers:${comment}`, ...block]
          : [`servers:${nothing.replace('brackets', ` ${open}${close}`)}${comment}`],
      flow: [`servers: ${open}${inline.join(', ')}${close}${comment}`],
      spread: [`servers: ${open}`, ...inline.map((each) => `  ${each},${comment}`), ` ${close}`],
      absent: [],
    }[style];
    const text = start + lines('size: 1.50', 'shared: &shared', '  wait: 5', ...servers, ...after) + ending;
    return { text: text.replaceAll('\n', newLine), inList, names: style === 'absent' ? [] : names };
  });

describe('any YAML config', () => {
  function check(
    holds: (original: string, edited: string, undo: (text: string) => string, inList?: true) => void,
    imports: boolean,
  ) {
    const property = fc.property(config, ({ text: original, inList, names }) => {
      const changes: Change[] = [
        connect,
        ...(imports ? names : []).map((name) => ({ keys: ['servers', name] })),
      ];
      let text = original;
      const edits = changes.map((change) => {
        const applied = applyChange(yamlFormat, text, { ...change, inList });
        text = applied.text;
        return applied.edit;
      });
      holds(
        original,
        text,
        (later) => edits.reduceRight((now, edit) => undoEdit(yamlFormat, now, edit), later),
        inList,
      );
    });
    return fc.assert(property, { seed: 6, numRuns: 300 });
  }
  const serversOf = (text: string) => Object.fromEntries(entriesAt(load(text), ['servers']));

  test('gains the entry, and keeps its comments and its line ending', async () => {
    await check((original, text) => {
      expect(serversOf(text)).toEqual({ ...serversOf(original), nova: entry });
      for (const comment of original.match(/# .*/g) ?? []) expect(text).toContain(comment);
      if (original.includes('\r\n')) expect(text).not.toMatch(/(?<!\r)\n|\r(?!\n)/);
    }, false);
  });

  test('comes back byte for byte after connecting and importing', async () => {
    await check((original, text, undo) => {
      expect(serversOf(text)).toEqual({ nova: entry });
      expect(undo(text)).toBe(original);
    }, true);
  });

  test('comes back byte for byte around settings changed in between', async () => {
    const change = (text: string) =>
      text.replace('1.50', '22').replace('wait: 5', 'wait: 5 # s').replace('[1]', '[]');
    await check((original, text, undo) => expect(undo(change(text))).toBe(change(original)), true);
  });

  test('gets its servers back after the assistant has added one and printed it all anew', async () => {
    const zeta = { name: 'zeta', url: 'z' };
    await check((original, text, undo, inList) => {
      const added = applyChange(yamlFormat, text, { keys: ['servers', 'zeta'], value: zeta, inList }).text;
      const restored = undo(dump(load(added), { indent: 3, sortKeys: true }));
      expect(serversOf(restored)).toEqual({ ...serversOf(original), zeta });
    }, true);
  });
});

test.each([
  ['', 'servers:\n  nova:\n    url: u\n'],
  ['# only this', '# only this\nservers:\n  nova:\n    url: u'],
  ['---\n', '---\nservers:\n  nova:\n    url: u\n'],
  ['{}\n', '\nservers:\n  nova:\n    url: u\n'],
  ['{"a": 1}', '{"servers":{"nova":{"url":"u"}}, "a": 1}'],
  ['{servers: {}}', '{servers: {"nova":{"url":"u"}}}'],
  ['servers: {} # none\nb: 1\n', 'servers: # none\n  nova:\n    url: u\nb: 1\n'],
  ['servers: &all\n    a: 1\n', 'servers: &all\n    nova:\n        url: u\n    a: 1\n'],
])('%j gains an entry in its own style, and loses it again', (original, expected) => {
  const { text, edit } = applyChange(yamlFormat, original, { ...connect, value: { url: 'u' } });
  expect(text).toBe(expected);
  expect(undoEdit(yamlFormat, text, edit)).toBe(original);
});

test('an imported entry gets its comments back in a file that has lost the others', () => {
  const original = lines('servers:', '  a: # mine', '    url: u # here', '  b: {}', '');
  const { edit } = applyChange(yamlFormat, original, { keys: ['servers', 'a'] });
  expect(undoEdit(yamlFormat, lines('servers:', '    c: {}', ''), edit)).toBe(
    lines('servers:', '    a: # mine', '      url: u # here', '    c: {}', ''),
  );
});

test.each<[string, Change, RegExp]>([
  ['servers: &all\n  a: 1\ncopy: *all\n', connect, /cannot edit safely/],
  ['all: &all {a: 1}\nservers: *all\n', connect, /cannot edit safely/],
  ['servers:\n  a: &a {url: u}\n  b: *a\n', { keys: ['servers', 'a'] }, /cannot edit safely/],
  ['servers: [a]\n', connect, /"servers" that is not an object/],
  ['servers: {a: 1}\n', { ...connect, inList: true }, /"servers" that is not a list/],
  ['servers:\n\ta: 1\n', connect, /not valid YAML .* line 2/],
  ['a: *hunter2\n', connect, /^(?!.*hunter2).*not valid YAML/],
  ['a: 1\n---\nb: 2\n', connect, /not valid YAML/],
  ['a: &a [*a]\n', connect, /contains itself/],
  ['- a\n', connect, /does not hold YAML settings/],
])('%j is refused', (text, change, message) => {
  expect(() => applyChange(yamlFormat, text, change)).toThrow(message);
});

test('an entry in a list is read by its name', () => {
  expect(valueAt(yamlFormat.parse('servers:\n- uses: a\n- {name: b, url: u}'), ['servers', 'b', 'url'])).toBe(
    'u',
  );
});
