import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { tokenIn } from '../../electron/assistants/nova-entry.ts';
import { readServerEntry } from '../../shared/servers/server-entry.ts';
import { toolServerForTest } from './for-test.ts';
import { connectClient, jsonOf } from './mcp-client.ts';
import { TestNova } from './nova.ts';

export const EVERYTHING_SERVER = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
);

export const bridgeCommand = {
  command: process.execPath,
  args: [join(import.meta.dirname, '../../electron/cli.ts'), 'bridge'],
};

/** A Nova whose home folder a test fills with assistants' configs, laid out as on Linux. */
export async function startWithHome(env: Record<string, string> = {}, platform: NodeJS.Platform = 'linux') {
  const nova = new TestNova();
  const { PATH, SystemRoot } = process.env;
  mkdirSync(nova.home);
  const host = {
    home: nova.home,
    platform,
    env: { PATH, SystemRoot, ...env },
    bridge: { ...bridgeCommand, env: {} },
  };
  await nova.start({ host });
  onTestFinished(() => nova.close());
  return Object.assign(nova, {
    save(file: string, content: string | object) {
      const path = join(nova.home, file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
      return path;
    },
    project(name: string) {
      mkdirSync(join(nova.home, name));
      return realpathSync(join(nova.home, name));
    },
    assistant: async (id: string) =>
      (await nova.admin.assistants.list({})).data.find((found) => found.id === id)!,
  });
}

/** A Nova with a home folder and a server to import, whose `find` reads and whose other tools write. */
export async function startWithServer(tools = ['erase'], env: Record<string, string> = {}) {
  const nova = await startWithHome(env);
  const server = await toolServerForTest({
    tools: [{ name: 'find', readOnly: true }, ...tools.map((name) => ({ name }))],
  });
  const tokenOf = async (id: string) =>
    /nova_[\w-]{20,}/.exec(read((await nova.assistant(id)).configPath))![0];
  return {
    nova,
    entry: { url: server.url },
    tokenOf,
    connectionOf: async (id: string, projectDir: string | null = null) => {
      const link = (await nova.assistant(id)).links.find((each) => each.projectDir === projectDir);
      return nova.admin.connections.get({ id: link!.connectionId });
    },
    /** The ids of the operations that a connected assistant may call. */
    reach: async (id: string) =>
      (await nova.clientFor(await tokenOf(id)).operations.list({})).data.map((each) => each.id),
  };
}

export const read = (path: string) => readFileSync(path, 'utf8');

/** The content of every file below a folder, and null for each folder. */
export function snapshot(folder: string) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() ? readFileSync(path, 'latin1') : null];
    }),
  );
}

/** Starts a config's stdio entry as an assistant would, with a real SDK client. */
export async function startEntry(
  entry: { command: string; args: string[]; env: Record<string, string> },
  options: ClientOptions = {},
) {
  const client = new Client({ name: 'nova-tests', version: '1.0.0' }, options);
  const transport = new StdioClientTransport({ ...entry, stderr: 'ignore' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return Object.assign(client, { pid: transport.pid! });
}

/** What Nova says to an assistant that follows this entry, whatever its dialect. */
export async function whoIs(entry: unknown) {
  const { url, command, args, env } = readServerEntry('nova', entry);
  const client = url
    ? await connectClient(url, tokenIn(entry)!)
    : await startEntry({
        command: command!,
        args: args.map(({ value }) => value),
        env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
      });
  onTestFinished(() => client.close());
  return JSON.stringify(jsonOf(await client.callTool({ name: 'whoami', arguments: {} })));
}
