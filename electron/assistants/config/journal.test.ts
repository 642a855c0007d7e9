import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { readDocument } from './config-file.ts';
import { ConfigEditor, type Journal } from './journal.ts';

let folder: string;
let editor: ConfigEditor;
let journals: Map<string, string>;
let onSave: (() => Promise<void>) | undefined;

beforeEach(async () => {
  folder = await fs.realpath(await fs.mkdtemp(join(tmpdir(), 'nova-config-')));
  journals = new Map();
  editor = new ConfigEditor({
    load: async (path) => (journals.has(path) ? (JSON.parse(journals.get(path)!) as Journal) : undefined),
    async save(path, journal) {
      if (journal) journals.set(path, JSON.stringify(journal));
      else journals.delete(path);
      const once = onSave;
      onSave = undefined;
      await once?.();
    },
  });
});
afterEach(() => fs.rm(folder, { recursive: true }));

const connect = (path: string, owner = 'nova') =>
  editor.apply(path, { owner, keys: ['servers', owner], value: { url: 'u' } }, { holdsToken: true });
const disconnect = (path: string, owner = 'nova') => editor.revert(path, (edit) => edit.owner === owner);
const modeOf = async (path: string) => (await fs.stat(path)).mode & 0o777;
const onUnix = test.skipIf(process.platform === 'win32');

async function saved(name: string, content: string | Uint8Array) {
  await fs.writeFile(join(folder, name), content);
  return join(folder, name);
}

test.each([
  ['is empty', 'a.json', ''],
  ['is blank', 'a.json', ' \r\n'],
  ['holds only a comment', 'a.json', '// nothing yet'],
  ['holds only a BOM', 'a.json', '\ufeff'],
  [
    'has a BOM, CRLF and trailing commas',
    'a.json',
    '\ufeff{\r\n  "servers": {\r\n    "a": {},\r\n  },\r\n}\r\n',
  ],
  ['is on one line', 'a.json', '{"servers":{"a":{}},"id":12345678901234567890}'],
  ['has an entry of that name', 'a.json', '{"servers": {"nova": {/* mine */ "command": "x"}}}'],
  ['is empty TOML', 'a.toml', ''],
  ['is TOML with a BOM and no last line ending', 'a.toml', '\ufeff# mine\r\nwhen = 2026-01-01T00:00:00Z'],
])('a config that %s works, and comes back as it was', async (_, name, original) => {
  const path = await saved(name, original);
  await connect(path);
  expect(await readDocument(path)).toMatchObject({ servers: { nova: { url: 'u' } } });
  expect((await fs.readFile(path, 'utf8')).startsWith('\ufeff')).toBe(original.startsWith('\ufeff'));
  await disconnect(path);
  expect(await fs.readFile(path, 'utf8')).toBe(original);
  expect([await fs.readdir(folder), journals.size]).toEqual([[name], 0]);
});

test.each([
  [
    'a.json',
    '{\n  "key": "hunter2"\n  "b": 1\n}',
    /a\.json is not valid JSON \(comma expected at line 3, column 3\)/,
  ],
  ['a.json', '[]', /does not hold a JSON object/],
  ['a.json', '{"servers": []}', /"servers" that is not an object/],
  ['a.json', Buffer.from('\ufeff{}', 'utf16le'), /not saved as UTF-8/],
  ['a.toml', 'a = 1\nkey = hunter2', /a\.toml is not valid TOML at line 2, column 7/],
  ['a.toml', '[[servers]]\nname = "a"', /cannot edit safely|not an object/],
])('a broken config is named and left alone (%#)', async (name, original, message) => {
  const path = await saved(name, original);
  const error = await connect(path).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'assistant_config_error', message: expect.stringMatching(message) });
  expect(error.message).not.toContain('hunter2');
  expect(await fs.readFile(path)).toEqual(Buffer.from(original));
  expect(journals.size).toBe(0);
});

test.each([
  ['first', 'second'],
  ['second', 'first'],
])('a created file goes away with its folders when %s and then %s leave', async (one, other) => {
  const path = join(folder, 'deep', 'er', 'a.json');
  await connect(path, 'first');
  await connect(path, 'second');
  await disconnect(path, one);
  expect(Object.keys((await readDocument(path)).servers!)).toEqual([other]);
  await disconnect(path, other);
  expect(await fs.readdir(folder)).toEqual([]);
});

test('a created file stays once the assistant has put something of its own in it', async () => {
  const path = join(folder, 'a.json');
  await connect(path);
  await saved('a.json', JSON.stringify({ ...(await readDocument(path)), theme: 'dark' }));
  await disconnect(path);
  expect(await fs.readFile(path, 'utf8')).toBe('{"theme":"dark"}');
});

test('what the assistant saves in the middle of an edit is kept', async () => {
  const path = await saved('a.json', '{"runs": 1}');
  onSave = () => fs.writeFile(path, '{"runs": 2}');
  await connect(path);
  expect(await readDocument(path)).toEqual({ runs: 2, servers: { nova: { url: 'u' } } });
  await disconnect(path);
  expect(await fs.readFile(path, 'utf8')).toBe('{"runs": 2}');
});

test('a config that was deleted in between is not made again', async () => {
  const path = await saved('a.json', '{}');
  await connect(path);
  await fs.rm(path);
  await disconnect(path);
  expect(await fs.readdir(folder)).toEqual([]);
});

onUnix('others cannot read a config while it holds a token', async () => {
  const path = await saved('a.json', '{}');
  await fs.chmod(path, 0o664);
  await connect(path);
  expect(await modeOf(path)).toBe(0o600);
  await disconnect(path);
  expect(await modeOf(path)).toBe(0o664);
});

onUnix('a read-only config is left alone', async () => {
  const path = await saved('a.json', '{}');
  await fs.chmod(path, 0o444);
  await expect(connect(path)).rejects.toThrow(/a\.json is read-only/);
  expect([await fs.readFile(path, 'utf8'), journals.size]).toEqual(['{}', 0]);
});

onUnix.each([true, false])('a symbolic link stays one (its target exists: %s)', async (exists) => {
  const path = join(folder, 'link.json');
  if (exists) await saved('real.json', '{}');
  await fs.symlink('real.json', path);
  const before = await fs.readdir(folder);
  await connect(path);
  expect(await fs.readFile(join(folder, 'real.json'), 'utf8')).toContain('nova');
  await disconnect(path);
  expect([await fs.readlink(path), await fs.readdir(folder)]).toEqual(['real.json', before]);
});
