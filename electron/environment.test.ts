import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { optionsFromEnvironment, savePort } from './environment.ts';

const dataDir = mkdtempSync(join(tmpdir(), 'nova-env-'));
afterAll(() => rmSync(dataDir, { recursive: true }));

test('the port comes from the flag, the variable, the saved choice or the default', () => {
  const port = (NOVA_PORT?: string, flag?: string) =>
    optionsFromEnvironment({ NOVA_PORT }, dataDir, flag).port;
  expect(port()).toBe(6682);
  savePort(dataDir, 7000);
  expect([port(), port(''), port('0'), port('7001', '7002')]).toEqual([7000, 7000, 0, 7002]);
});

test.each([{ NOVA_PORT: 'http' }, { NOVA_PORT: '65536' }, { NOVA_ADMIN_KEY: 'too short' }])(
  '%j is refused by name',
  (env) => {
    expect(() => optionsFromEnvironment(env, dataDir)).toThrow(Object.keys(env)[0]);
  },
);
