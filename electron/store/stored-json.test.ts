import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mapStrings } from '../../shared/json.ts';
import { isDamage } from './damage.ts';
import { storedDefinition } from './source-records.ts';
import { Store } from './store.ts';
import { mapOf, parseStored, texts, toStored } from './stored-json.ts';

function openStore() {
  const dataDir = mkdtempSync(join(tmpdir(), 'nova-store-'));
  let store = new Store({ dataDir, now: 0 });
  onTestFinished(() => {
    store.close();
    rmSync(dataDir, { recursive: true });
  });
  const reopen = () => {
    store.close();
    return (store = new Store({ dataDir, now: 0 }));
  };
  return { store, reopen };
}

test('a record comes back with its key order, its unknown fields and __proto__', () => {
  const { store, reopen } = openStore();
  const json = '{"later":1,"createdAt":1,"__proto__":{"a":1},"storeResults":true,"name":"","id":"ws_1"}';
  store.workspaces.put(JSON.parse(json));
  expect(JSON.stringify(reopen().workspaces.get('ws_1'))).toBe(json);
});

test("stored settings are not held to the API's limits", () => {
  const { store, reopen } = openStore();
  const settings = { ...store.settings(), detailDays: 1e9, writeDays: 0.5 };
  store.saveSettings(settings);
  expect(reopen().settings()).toEqual(settings);
});

test('a record that would be read back as damage is not written', () => {
  const { store, reopen } = openStore();
  const workspace = { id: 'ws_1', name: 'Personal', storeResults: true, createdAt: Number.NaN };
  expect(() => store.workspaces.put(workspace)).toThrow('not saved');
  expect(reopen().recovery).toBeNull();
});

test('a map keeps and checks a key named __proto__', () => {
  expect(Object.keys(parseStored(mapOf(texts), '{"__proto__":["a"]}'))).toEqual(['__proto__']);
  expect(() => parseStored(mapOf(texts), '{"__proto__":1}')).toThrow(expect.toSatisfy(isDamage));
});

const definition = { name: 'save', description: '', inputSchema: { type: 'object' } };

test.each([
  ['a key that masking renamed', mapStrings(definition, (text) => text.replace('input', '[secret]'))],
  [
    'a long number for its output schema',
    { ...definition, outputSchema: JSON.rawJSON('12345678901234567890') as never },
  ],
])('a definition with %s is not damage', (_what, value) => {
  const json = toStored(storedDefinition, value);
  expect(parseStored(storedDefinition, json)).toEqual(JSON.parse(json));
});
