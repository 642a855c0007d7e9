import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listenForTest } from '../../tests/support/loopback.ts';
import { selfSignedSite } from '../../tests/support/secure-site.ts';
import { failureOf } from '../../tests/support/tool-server-pool.ts';
import { Outbound } from './outbound.ts';

const HOST = 'tools.example';

async function secureSite({ name = HOST, trusted = true, daysLeft = 1 } = {}) {
  const { server, cert, hosts } = await selfSignedSite(name, { daysLeft });
  const usual = getCACertificates('default');
  if (trusted) setDefaultCACertificates([cert]);
  onTestFinished(() => setDefaultCACertificates(usual));
  return { port: await listenForTest(server), hosts, cert };
}

async function write(port: number, options: Partial<ConstructorParameters<typeof Outbound>[0]> = {}) {
  const resolve = async () => ['127.0.0.1'];
  const outbound = new Outbound({ ownPort: () => 1, resolve, ...options });
  onTestFinished(() => outbound.close());
  const url = `https://${HOST}:${port}`;
  return outbound.send({ url, method: 'POST', allowPrivateNetwork: true, timeoutMs: 20_000 });
}

/** The name never resolves, and the proxy tunnels only to loopback. */
async function writeThroughProxy(port: number, { env = async () => ({}) } = {}) {
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  const HTTPS_PROXY = `http://127.0.0.1:${await listenForTest(proxy)}`;
  return write(port, {
    env: async () => ({ ...(await env()), HTTPS_PROXY }),
    resolve: () => Promise.reject(Object.assign(new Error('No such host'), { code: 'ENOTFOUND' })),
  });
}

describe.each([
  ['dialled directly', write],
  ['through a proxy', writeThroughProxy],
])('HTTPS, %s', (_route, send) => {
  test('reaches a server whose certificate is trusted for its name', async () => {
    const { port, hosts } = await secureSite();
    expect((await send(port)).status).toBe(200);
    expect(hosts).toEqual([`${HOST}:${port}`]);
  });

  test.each(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'])('trusts the file that %s names', async (name) => {
    const { port, cert } = await secureSite({ trusted: false });
    const folder = mkdtempSync(join(tmpdir(), 'nova-certificates-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const env = { [name]: join(folder, 'company.pem') };
    expect((await failureOf(send(port, { env: async () => env }))).message).toContain('does not trust');
    writeFileSync(env[name]!, `\uFEFF# The company's own\r\n${cert}`);
    expect((await send(port, { env: async () => env })).status).toBe(200);
  });

  test.each([
    ['is not trusted', { trusted: false }, 'DEPTH_ZERO_SELF_SIGNED_CERT'],
    ['is for another name', { name: 'other.example' }, 'ERR_TLS_CERT_ALTNAME_INVALID'],
    ['has expired', { daysLeft: -1 }, 'CERT_HAS_EXPIRED'],
  ])('sends nothing to one whose certificate %s', async (_fault, certificate, code) => {
    const { port, hosts } = await secureSite(certificate);
    expect(await failureOf(send(port))).toMatchObject({
      message: expect.stringContaining(`has a certificate that this computer does not trust (${code})`),
      detail: { may_have_run: false },
    });
    expect(hosts).toEqual([]);
  });

  test('says so when the server speaks plain HTTP', async () => {
    expect(await failureOf(send(await listenForTest(createServer())))).toMatchObject({
      message: expect.stringContaining('Check that it serves HTTPS'),
      detail: { may_have_run: false },
    });
  });
});
