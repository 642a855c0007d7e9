// Proxies, certificates and the login shell, as they are on a company's computer.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openApi } from '../support/api-server.ts';
import { bridgeCommand, startEntry } from '../support/assistant-configs.ts';
import { runCommand } from '../support/command.ts';
import { novaForTest } from '../support/for-test.ts';
import { listenForTest } from '../support/loopback.ts';
import { ADMIN_KEY } from '../support/nova.ts';
import { selfSignedSite } from '../support/secure-site.ts';

async function startWithProfile(profile = '') {
  const nova = await novaForTest();
  mkdirSync(nova.home, { recursive: true });
  writeFileSync(join(nova.home, '.profile'), profile);
  await nova.restart();
  return nova;
}

/** A proxy that notes where it was asked to go, and goes nowhere. */
async function startProxy() {
  const asked: unknown[] = [];
  const proxy = createServer(({ url }, response) => response.writeHead(502).end(asked.push(url) && ''));
  proxy.on('connect', ({ url }, socket) => socket.end(asked.push(url) && 'HTTP/1.1 502 No\r\n\r\n'));
  return { asked, url: `http://127.0.0.1:${await listenForTest(proxy)}` };
}

test('neither the bridge nor the command sends its token through a proxy', { timeout: 60_000 }, async () => {
  const [nova, proxy] = await Promise.all([startWithProfile(), startProxy()]);
  const env = {
    NODE_USE_ENV_PROXY: '1',
    HTTP_PROXY: proxy.url,
    NOVA_DATA_DIR: nova.dataDir,
    HOME: nova.home,
  };
  const { token } = await nova.addConnection();
  const assistant = await startEntry({ ...bridgeCommand, env: { ...env, NOVA_TOKEN: token } });
  expect((await assistant.listTools()).tools).not.toEqual([]);
  const listed = await runCommand(['connections', 'list'], {
    home: nova.home,
    env: { ...env, NOVA_TOKEN: ADMIN_KEY },
  });
  expect(proxy.asked).toEqual([]);
  expect(listed.stdout).toContain('Assistant');
});

describe.skipIf(process.platform === 'win32')('what only the login shell sets (Windows has none)', () => {
  test("a proxy carries Nova's own requests", async () => {
    const proxy = await startProxy();
    const nova = await startWithProfile(`export https_proxy=${proxy.url}`);
    await expect(nova.addServer('far', 'https://tools.example/mcp')).rejects.toThrow('tools.example');
    expect(proxy.asked).toContain('tools.example:443');
  });

  test('a certificate is trusted', async () => {
    const site = await selfSignedSite('localhost', { body: openApi({}) });
    const nova = await startWithProfile('export NODE_EXTRA_CA_CERTS=~/company.pem');
    writeFileSync(join(nova.home, 'company.pem'), site.cert);
    const documentUrl = `https://localhost:${await listenForTest(site.server)}`;
    await nova.admin.apis.inspect({ documentUrl, allowPrivateNetwork: true });
    expect(site.hosts).toHaveLength(1);
  });

  test("an assistant's folder is where its config is looked for", async () => {
    const nova = await startWithProfile('export CODEX_HOME=~/elsewhere');
    const { data } = await nova.admin.assistants.list({});
    expect(data.find(({ id }) => id === 'codex')?.configPath).toBe(
      join(nova.home, 'elsewhere', 'config.toml'),
    );
  });
});
