import { execFile } from 'node:child_process';
import { glob, mkdtemp, readFile, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { startScene } from '../support/mcp-scene.ts';
import { startFixtureServer } from './server-fixture.ts';
import { startShim } from './server-shim.ts';

const suite = dirname(
  createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/package.json'),
);

/** Runs the suite, and gives each scenario's checks by its name. */
async function runSuite(url: string, revision: string) {
  const folder = await mkdtemp(join(tmpdir(), 'nova-conformance-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const args = ['server', '--url', url, '--requirements', revision, '--output-dir', folder];
  await new Promise((resolve) =>
    execFile(process.execPath, [join(suite, 'dist/index.js'), ...args], resolve),
  );
  const checks = new Map<string, { id: string; status: string; errorMessage?: string }[]>();
  for await (const file of glob('*/checks.json', { cwd: folder })) {
    const scenario = /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(file)![1]!;
    checks.set(scenario, JSON.parse(await readFile(join(folder, file), 'utf8')));
  }
  return checks;
}

test.for([
  { revision: '2025-11-25', upstream: 'legacy', scenarios: 30 },
  { revision: '2025-11-25', upstream: 'modern', scenarios: 30 },
  { revision: '2026-07-28', upstream: 'modern', scenarios: 37 },
] as const)(
  'the $scenarios required server scenarios of $revision pass through Nova to a $upstream server',
  { timeout: 180_000 },
  async ({ revision, upstream, scenarios }) => {
    const { nova, addConnection } = await startScene();
    const fixture = await startFixtureServer(upstream);
    onTestFinished(() => fixture.close());
    const { id } = await nova.admin.toolServers.register({
      name: 'fixture',
      ...fixture.registration,
      allowSampling: true,
    });
    await nova.admin.toolServers.test({ id });
    const shim = await startShim(nova.url, (await addConnection()).token, 'fixture');
    onTestFinished(() => shim.close());

    const checks = await runSuite(shim.url, revision);

    const requirements = await readFile(join(suite, `requirements/${revision}.yaml`), 'utf8');
    const required = (load(requirements) as { server: string[] }).server;
    expect(required).toHaveLength(scenarios);
    const problems = required.flatMap((scenario) => {
      const own = checks.get(scenario) ?? [];
      if (!own.some(({ status }) => status === 'SUCCESS')) return [`${scenario}: no check passed`, ...own];
      return own
        .filter(({ status }) => status !== 'SUCCESS' && status !== 'INFO')
        .map(({ id, status, errorMessage }) => `${scenario}: ${id}: ${status}: ${errorMessage}`);
    });
    expect(problems).toEqual([]);
  },
);
