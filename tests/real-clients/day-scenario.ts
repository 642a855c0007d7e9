// Runs inside the isolation that clients.test.ts sets up. A developer's day on the real filesystem server, DBHub and
// Playwright's browser server, through the bridge. Prints JSON.
import { once } from 'node:events';
import { mkdirSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { NEVER_TOUCH_SECRETS } from '../../shared/rules/ready-made.ts';
import { EVERYTHING } from '../support/constants.ts';
import { workingDay } from '../support/working-day.ts';
import { inRepository, serveBuiltNova } from './built-nova.ts';

const [commands] = process.argv.slice(2);
const home = realpathSync(homedir());
const project = join(home, 'clients', 'acme');
mkdirSync(project, { recursive: true });
const site = createServer((_request, response) => response.end('<h1>Orders</h1>')).listen(0, '127.0.0.1');
await once(site, 'listening');

const { url, nova: admin, stop } = await serveBuiltNova();
const browser = ['--headless', '--isolated', '--no-sandbox', '--executable-path', '/usr/bin/chromium'];
const servers = {
  files: [
    inRepository('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'),
    join(home, 'clients'),
  ],
  db: [join(commands!, 'dbhub'), '--dsn', `sqlite://${join(home, 'shop.db')}`],
  browser: [join(commands!, 'playwright-mcp'), ...browser],
};
for (const [name, args] of Object.entries(servers))
  await admin.toolServers.test(
    await admin.toolServers
      .register({ name, transport: 'stdio', command: process.execPath, args })
      .then(({ id }) => ({ id })),
  );
// The ready-made rule must cost an ordinary day no prompt. As `ask`, it leaves the risky calls to be asked about.
await admin.rules.create({ ...NEVER_TOUCH_SECRETS, effect: 'ask' });
const { token } = await admin.connections.create({
  name: 'Developer',
  permissions: EVERYTHING,
  approvalWaitMs: 0,
});
const client = new Client({ name: 'day', version: '1.0.0' });
const env = { NOVA_TOKEN: token, NOVA_URL: url, HOME: home };
await client.connect(
  new StdioClientTransport({
    command: process.execPath,
    args: [inRepository('dist/cli.js'), 'bridge'],
    env,
    cwd: project,
  }),
);

try {
  const localPage = `http://localhost:${(site.address() as AddressInfo).port}`;
  const call = (name: string, args: Record<string, unknown>) => client.callTool({ name, arguments: args });
  console.log(JSON.stringify(await workingDay({ admin, call, project, localPage })));
} finally {
  await client.close();
  await stop();
  site.close().closeAllConnections();
}
