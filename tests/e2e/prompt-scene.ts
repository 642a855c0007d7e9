import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Page } from '@playwright/test';
import type { LaunchedNova } from '../support/electron.ts';
import type { TestToolServer } from '../support/tool-server.ts';
import { addServer, EVERYTHING, mailTools, test as base } from './scene.ts';

const disguisedTool = {
  name: 'tidy',
  title: 'Tidy up <b>safely</b>\u202Eeteled',
  description: '<img src=x onerror=alert(1)>',
};

interface Scene {
  nova: LaunchedNova;
  server: TestToolServer;
  call: (tool: string, input: Record<string, unknown>) => Promise<CallToolResult>;
}

export const test = base.extend<{ scene: Scene }>({
  async scene({ launch, serve, connect }, use) {
    const server = await serve({ tools: [...mailTools, disguisedTool] });
    const nova = await launch();
    await addServer(nova, 'mail', server);
    const { token } = await nova.admin.connections.create({
      name: 'Claude Code',
      permissions: EVERYTHING,
      approvalWaitMs: 55_000,
      jobAfterMs: 120_000,
    });
    const client = await connect(nova.url, token);
    await use({
      nova,
      server,
      call: (tool, input) => client.callTool({ name: `mcp__mail__${tool}`, arguments: input }),
    });
  },
});

export const denyButton = (prompt: Page) => prompt.getByRole('button', { name: 'Deny', exact: true });
