import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { inspect, stripVTControlCharacters } from 'node:util';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { listenForTest } from '../support/loopback.ts';
import { drive, type Scenario } from './client-driver.ts';

const HERE = new URL('.', import.meta.url);
const SUITE = new URL('../../node_modules/@modelcontextprotocol/conformance/', HERE);
const scenariosIn = (file: URL) => (load(readFileSync(file, 'utf8')) as { client: string[] }).client;

async function startDriver(): Promise<string> {
  const driver = createServer(async (request, response) => {
    await drive((await json(request)) as Scenario).then(
      () => response.end(),
      (error: unknown) => response.writeHead(500).end(inspect(error)),
    );
  });
  return `http://127.0.0.1:${await listenForTest(driver)}`;
}

test.each([
  ['2025-11-25', 18],
  ['2026-07-28', 32],
])(
  'the connector passes the client scenarios that %s requires',
  { timeout: 240_000 },
  async (revision, count) => {
    const command = `"${process.execPath}" client-command.ts ${await startDriver()}`;
    const options = [
      '--requirements',
      revision,
      '--expected-failures',
      'client-baseline.yml',
      '--timeout',
      '120000',
    ];
    const suite = spawn(
      process.execPath,
      [fileURLToPath(new URL('dist/index.js', SUITE)), 'client', '--command', command, ...options],
      { cwd: HERE },
    );
    const [output, errors, [exitCode]] = await Promise.all([
      text(suite.stdout),
      text(suite.stderr),
      once(suite, 'close'),
    ]);
    const report = stripVTControlCharacters(output);

    const required = scenariosIn(new URL(`requirements/${revision}.yaml`, SUITE));
    const notPassed = required.filter((name) => !report.includes(`✓ ${name}:`));
    expect(required).toHaveLength(count);
    expect(notPassed, report + errors).toEqual(scenariosIn(new URL('client-baseline.yml', HERE)));
    expect(exitCode, report).toBe(0);
  },
);
