import { expect, test } from 'vitest';
import { serverFields } from '../form/save-source.ts';
import { sourceFromCommand, sourceFromRegistry, type NewSource } from './new-source.ts';

const register = ({ form }: NewSource) => serverFields(form, async (label) => `secret for ${label}`);

test('a terminal line is split into variables, program and arguments, with credentials in secrets', async () => {
  const source = sourceFromCommand(
    '$ API_TOKEN=abc123def456 npx -y notes-mcp \\\n "/My Notes" *.md # comment',
    false,
  );
  expect(await register(source)).toMatchObject({
    command: 'npx',
    args: ['-y', 'notes-mcp', '/My Notes', '*.md'],
    env: { API_TOKEN: { secretId: 'secret for API_TOKEN' } },
  });
});

test('backslashes in a Windows path stay', async () => {
  const source = sourceFromCommand(String.raw`"C:\Program Files\notes\notes.exe" D:\data\notes`, true);
  expect(await register(source)).toMatchObject({
    command: String.raw`C:\Program Files\notes\notes.exe`,
    args: [String.raw`D:\data\notes`],
  });
});

test('shell syntax is refused by name', () => {
  expect(() => sourceFromCommand('cd notes && npm start', false)).toThrow('“&&”');
});

test('a registry entry asks for its required settings, and leaves out optional ones that stay empty', async () => {
  const setting = { description: '', required: false, secret: false, value: '' };
  const option = {
    label: 'npm',
    transport: 'stdio' as const,
    url: null,
    command: 'npx',
    args: ['-y', 'notes'],
    settings: [
      { ...setting, place: 'arg' as const, name: '--root', required: true, value: '/notes' },
      { ...setting, place: 'env' as const, name: 'KEY', required: true, secret: true, value: '{key}' },
      { ...setting, place: 'env' as const, name: 'DEBUG' },
    ],
  };
  const source = sourceFromRegistry(
    {
      name: 'com.example/notes',
      title: '',
      description: '',
      version: '1',
      websiteUrl: null,
      options: [option],
    },
    option,
  );
  expect(source.form.env[0]).toMatchObject({ value: '', placeholder: '{key}', optional: false });
  source.form.env[0]!.value = 'typed';
  const { name, args, env } = await register(source);
  expect({ name, args, env }).toEqual({
    name: 'notes',
    args: ['-y', 'notes', '--root', '/notes'],
    env: { KEY: { secretId: 'secret for KEY' } },
  });
});
