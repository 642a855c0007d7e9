import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Script } from '../faults/floods/scripted-server.ts';
import { answer, ENDLESS, repeated, soundScript, structuredAnswer } from '../faults/floods/scripts.ts';
import { EVERYTHING, expect, goTo, press, test } from './scene.ts';
import { audit, smallestWindow } from './smallest-window.ts';

const scriptedServer = fileURLToPath(new URL('../faults/floods/scripted-server.ts', import.meta.url));

test('a server that passes a limit is explained on its screen and in Activity', async ({
  launch,
  session,
  connect,
}) => {
  const nova = await launch();
  const { toolServers, connections } = nova.admin;
  async function addScripted(name: string, script: Script) {
    const file = join(session.home, `${name}.json`);
    writeFileSync(file, JSON.stringify({ ...soundScript, ...script }));
    const args = [scriptedServer, 'stdio', file];
    const { id } = await toolServers.register({ name, transport: 'stdio', command: process.execPath, args });
    await toolServers.test({ id }).catch(() => {});
  }
  await addScripted('endless', { 'tools/list': [answer('{"tools":[],"nextCursor":"page-$n"}')] });
  await addScripted('loud', {
    'resources/templates/list': [answer('{"resourceTemplates":[', ['{},', 1000], '{}]}')],
    dump: [structuredAnswer('{"rows":[', ['1,', 1_000_000], '1]}')],
    save: [{ ...repeated({ id: '$n', method: 'ping' }, ENDLESS), goDeaf: true }],
  });
  const { token } = await connections.create({
    name: 'Zed',
    permissions: EVERYTHING,
    askBeforeWrites: false,
  });
  const client = await connect(nova.url, token);
  for (const tool of ['dump', 'save']) await client.callTool({ name: `mcp__loud__${tool}` }).catch(() => {});

  const page = await smallestWindow(nova);
  const cases = [
    ['Sources', 'endless', "The server's list of tools is too long"],
    ['Sources', 'loud', "Its templates are left out. The server's answer is too long"],
    ['Activity', 'Dump', 'more than 1,000,000 separate values.'],
    ['Activity', 'Save', 'without reading the answers, so Nova disconnected it.'],
  ] as const;
  for (const [screen, row, words] of cases) {
    await goTo(page, screen);
    await press(page, new RegExp(`^${row}`));
    await expect(page.getByText(words)).toBeVisible();
    await audit(page, row);
    await page.keyboard.press('Escape');
  }
});
