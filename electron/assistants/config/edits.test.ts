import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyChange, undoEdit, type Change } from './edits.ts';
import { valueAt, type Format } from './format.ts';
import { jsonFormat } from './json-format.ts';
import { tomlFormat } from './toml-format.ts';

const entry = { command: 'C:\\Nova "1"\\nova.exe', args: ['bridge'], env: { NOVA_TOKEN: 'a b' } };
const connect = { keys: ['servers', 'nova'], value: entry };
const lines = (...parts: string[]) => parts.join('\n');
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

function isSubsequence(part: string, whole: string) {
  let found = 0;
  for (let at = 0; at < whole.length; at++) if (whole[at] === part[found]) found++;
  return found === part.length;
}

const name = fc.oneof(
  fc.constantFrom('__proto__', 'constructor', 'a.b', 'é 😀'),
  fc.stringMatching(/^[a-m]{1,4}$/),
);
const names = fc.uniqueArray(name, { maxLength: 4 });
const newLine = fc.constantFrom('\n', '\r\n');

/** Settings with any spacing, comments and trailing commas. */
const jsonConfig = fc
  .record({
    names,
    newLine,
    gaps: fc.array(fc.constantFrom('', ' ', '\n', '\n\t', '\n    ', ' // a, {b}\n', '/* "c", */'), {
      minLength: 1,
    }),
    trailing: fc.boolean(),
    hasServers: fc.boolean(),
  })
  .map(({ names, newLine, gaps, trailing, hasServers }) => {
    let used = 0;
    const gap = () => gaps[used++ % gaps.length];
    const object = (pairs: string[][]) =>
      `{${pairs.map(([key, value]) => `${gap()}${JSON.stringify(key)}${gap()}:${gap()}${value}${gap()}`).join(',')}${trailing && pairs.length > 0 ? ',' : ''}${gap()}}`;
    const servers = object(names.map((key) => [key, object([['url', '"http://x//y"']])]));
    const text = gap() + object([['size', '1.50'], ...(hasServers ? [['servers', servers]] : [])]) + gap();
    return { text: text.replaceAll('\n', newLine), names: hasServers ? names : [] };
  });

/** The ways that TOML can spell one list of servers. */
const tomlConfig = fc
  .record({ names, newLine, ending: fc.constantFrom('', '\n', '\n\n# end'), style: fc.nat(4) })
  .map(({ names, newLine, ending, style }) => {
    const keys = names.map((key) => JSON.stringify(key));
    const body = [
      keys.map((key) => `\n[servers.${key}] # one\nargs = [\n  'a', # two\n]`),
      [
        ...keys.map((key) => `[servers.${key}]\nurl = "x"`),
        '[[other]]',
        ...keys.map((key) => `[servers.${key}.env]`),
      ],
      ['[servers]', ...keys.map((key) => `  ${key} = { url = "x" } # three`)],
      keys.flatMap((key) => [`servers.${key}.url = "x"`, `servers . ${key} . wait = 1.0`]),
      [`servers = { ${keys.map((key) => `${key} = { url = "x" }`).join(', ')} }`],
    ][style]!;
    return {
      text: (lines('note = """', '[servers.nova]"""', ...body) + ending).replaceAll('\n', newLine),
      names,
    };
  });

describe.each([
  ['JSON', jsonFormat, jsonConfig],
  ['TOML', tomlFormat, tomlConfig],
] as const)('any %s config', (_, format: Format, config) => {
  const check = (holds: (text: string, names: string[]) => void) =>
    fc.assert(
      fc.property(config, ({ text, names }) => holds(text, names)),
      { seed: 6, numRuns: 200 },
    );
  const applyAll = (start: string, changes: Change[]) => {
    let text = start;
    const edits = changes.map((change) => {
      const applied = applyChange(format, text, change);
      text = applied.text;
      return applied.edit;
    });
    return {
      text,
      undo: (later: string) => edits.reduceRight((now, edit) => undoEdit(format, now, edit), later),
    };
  };
  const removals = (names: string[]) => names.map((key) => ({ keys: ['servers', key] }));

  test('gains the entry, keeps every byte, and gets no other line ending', async () => {
    await check((original) => {
      const { text } = applyChange(format, original, connect);
      expect(plain(valueAt(format.parse(text), connect.keys))).toEqual(entry);
      expect(isSubsequence(original, text)).toBe(true);
      if (original.includes('\r\n')) expect(text).not.toMatch(/(?<!\r)\n/);
    });
  });

  test('comes back byte for byte after connecting and importing', async () => {
    await check((original, names) => {
      const { text, undo } = applyAll(original, [connect, ...removals(names)]);
      expect(Object.keys(format.parse(text).servers!)).toEqual(['nova']);
      expect(undo(text)).toBe(original);
    });
  });

  test('comes back byte for byte around a setting changed in between', async () => {
    const change = (text: string) => text.replace('1.50', '22').replace('note = ', 'mode = "new"\nnote = ');
    await check((original) => {
      const { text, undo } = applyAll(original, [connect]);
      expect(undo(change(text))).toBe(change(original));
    });
  });

  test('keeps a server added in between, and gets its own back', async () => {
    const added = { keys: ['servers', 'zeta'], value: { url: 'z' } };
    await check((original, names) => {
      const { text, undo } = applyAll(original, [connect, ...removals(names)]);
      const restored = undo(applyChange(format, text, added).text);
      expect(plain(format.parse(restored))).toEqual(
        plain(format.parse(applyChange(format, original, added).text)),
      );
    });
  });
});

describe('a JSON config', () => {
  test('gains the entry in its own indentation', () => {
    const original = lines('{', '\t"servers": { // mine', '\t\t"a": {}', '\t}', '}');
    expect(applyChange(jsonFormat, original, { keys: connect.keys, value: { url: 'u' } }).text).toBe(
      lines(
        '{',
        '\t"servers": { // mine',
        '\t\t"nova": {',
        '\t\t\t"url": "u"',
        '\t\t},',
        '\t\t"a": {}',
        '\t}',
        '}',
      ),
    );
  });

  test('stays strict JSON when its last server goes', () => {
    const original = JSON.stringify({ servers: { a: {}, b: { url: 'u' } } }, null, 2);
    expect(applyChange(jsonFormat, original, { keys: ['servers', 'b'] }).text).toBe(
      JSON.stringify({ servers: { a: {} } }, null, 2),
    );
  });

  test('loses what Nova added even after the assistant has rewritten all of it', () => {
    const { text, edit } = applyChange(jsonFormat, '{\n\t"runs": 1\n}', connect);
    const rewritten = JSON.stringify({ first: true, ...JSON.parse(text), runs: 2 }, null, 2);
    expect(undoEdit(jsonFormat, rewritten, edit)).toBe(JSON.stringify({ first: true, runs: 2 }, null, 2));
  });

  test('is edited where a repeated key counts', () => {
    const original = '{"servers": {"a": 1}, "servers": {"nova": 1, "nova": 2}}';
    const { text, edit } = applyChange(jsonFormat, original, connect);
    expect(JSON.parse(text)).toEqual({ servers: { nova: entry } });
    expect(undoEdit(jsonFormat, text, edit)).toBe(original);
  });

  test('keeps a server that the person has put back by hand', () => {
    const { edit } = applyChange(jsonFormat, '{"servers": {"a": 1}}', { keys: ['servers', 'a'] });
    expect(undoEdit(jsonFormat, '{"servers": {"a": 2}}', edit)).toBe('{"servers": {"a": 2}}');
  });
});

test('a TOML config keeps the tables that were added after the entry', () => {
  const { text, edit } = applyChange(tomlFormat, 'model = "a"\n', connect);
  const later = `${text}wait = 5\n\n[servers.nova.tools.x]\nask = true\n\n[projects."/p"]\ntrust = true\n`;
  expect(undoEdit(tomlFormat, later, edit)).toBe('model = "a"\n\n[projects."/p"]\ntrust = true\n');
});
