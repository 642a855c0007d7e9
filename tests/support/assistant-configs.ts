import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { TestNova } from './nova.ts';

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
