import { expect, test } from 'vitest';
import { EVERYTHING_SERVER } from '../support/assistant-configs.ts';
import { eras, textOf } from '../support/mcp-client.ts';
import { startScene } from '../support/mcp-scene.ts';

test.for(eras)(
  'the reference server works for a %s client as it would directly',
  { timeout: 120_000 },
  async (era) => {
    const { nova, addConnection } = await startScene();
    const { id } = await nova.admin.toolServers.register({
      name: 'all',
      transport: 'stdio',
      command: process.execPath,
      args: [EVERYTHING_SERVER],
    });
    await nova.admin.toolServers.test({ id });
    const client = await (
      await addConnection()
    ).connect({ era, capabilities: { elicitation: {}, roots: {} } });
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Acme' } }));
    client.setRequestHandler('roots/list', () => ({ roots: [{ uri: 'file:///project' }] }));

    const { content } = await client.callTool({
      name: 'mcp__all__get-resource-links',
      arguments: { count: 2 },
    });
    const links = content.filter((block) => block.type === 'resource_link');
    expect(links).toHaveLength(2);
    for (const { uri } of links) expect((await client.readResource({ uri })).contents[0]?.uri).toBe(uri);

    const prompt = await client.getPrompt({ name: 'all__args-prompt', arguments: { city: 'Lisbon' } });
    expect(JSON.stringify(prompt.messages)).toContain('Lisbon');
    const { completion } = await client.complete({
      ref: { type: 'ref/prompt', name: 'all__completable-prompt' },
      argument: { name: 'department', value: 'Eng' },
    });
    expect(completion.values).toEqual(['Engineering']);

    const steps: number[] = [];
    await client.callTool(
      { name: 'mcp__all__trigger-long-running-operation', arguments: { duration: 1, steps: 10 } },
      // The SDK's client also reports each round of input as progress, with no total.
      { onprogress: ({ progress, total }) => total && steps.push(progress) },
    );
    expect(steps.length).toBeGreaterThan(1);
    expect(steps).toEqual([...new Set(steps)].sort((a, b) => a - b));
    expect(textOf(await client.callTool({ name: 'mcp__all__trigger-elicitation-request' }))).toContain(
      'Acme',
    );
    expect(textOf(await client.callTool({ name: 'mcp__all__get-roots-list' }))).toContain('file:///project');
  },
);
