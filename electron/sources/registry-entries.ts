import { z } from 'zod';
import type { RegistryServer } from '../../shared/contract/registry.ts';

type Option = RegistryServer['options'][number];
type Setting = Option['settings'][number];

/** A list that drops invalid items. Anyone can publish to the registry, and one bad entry must not fail the rest. */
export function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .nullish()
    .transform((values) => (values ?? []).flatMap((value) => item.safeParse(value).data ?? []));
}

const text = z.string().catch('');
const flag = z.boolean().catch(false);
const webUrl = z
  .url({ protocol: /^https?$/ })
  .nullable()
  .catch(null);

const variable = z.object({
  description: text,
  isRequired: flag,
  isSecret: flag,
  value: text,
  default: text,
});
const input = variable.extend({
  name: text,
  valueHint: text,
  variables: z.record(z.string(), variable).catch({}),
});
type Input = z.infer<typeof input>;

const remote = z.object({
  type: z.enum(['streamable-http', 'sse']),
  url: z.string().regex(/^https?:\/\//),
  headers: listOf(input),
});

const localPackage = z.object({
  registryType: z.enum(['npm', 'pypi', 'oci', 'nuget']),
  identifier: z.string().regex(/^[\w@][\w@./:-]*$/),
  version: z
    .string()
    .regex(/^[\w.+-]+$/)
    .optional(),
  transport: z.object({ type: z.literal('stdio') }),
  runtimeArguments: listOf(input),
  packageArguments: listOf(input),
  environmentVariables: listOf(input),
});
type LocalPackage = z.infer<typeof localPackage>;

function toSetting(place: Setting['place'], given: Input): Setting {
  const variables = Object.values(given.variables);
  const fill = (all: string, name: string): string =>
    (Object.hasOwn(given.variables, name) && given.variables[name]?.default) || all;
  return {
    place,
    name: given.name || given.valueHint,
    description: given.description || (variables[0]?.description ?? ''),
    required: [given, ...variables].some(({ isRequired }) => isRequired),
    secret: [given, ...variables].some(({ isSecret }) => isSecret),
    value: (given.value || given.default).replaceAll(/\{([\w-]+)\}/g, fill),
  };
}

function wordsOf(argument: Input): string[] {
  return [argument.name, toSetting('arg', argument).value].filter((word) => word !== '');
}

/** Picks the program by package type. The entry's `runtimeHint` is ignored, because it could name any command. */
function commandLine(found: LocalPackage): string[] {
  const { identifier, version } = found;
  const pinned = version ? `${identifier}@${version}` : identifier;
  const options = found.runtimeArguments.flatMap(wordsOf);
  const without = (...ours: string[]): string[] => options.filter((word) => !ours.includes(word));
  switch (found.registryType) {
    case 'npm':
      return ['npx', '-y', ...without('-y', '--yes'), pinned];
    case 'pypi':
      return ['uvx', ...options, pinned];
    case 'nuget':
      return ['dnx', ...options, pinned, '--yes', '--'];
    case 'oci': {
      const variables = found.environmentVariables.flatMap(({ name }) => ['-e', name]);
      const image = version && !/[:@][^/]*$/.test(identifier) ? `${identifier}:${version}` : identifier;
      return ['docker', 'run', '-i', '--rm', ...without('run', '-i', '--rm'), ...variables, image];
    }
  }
}

function localOption(found: LocalPackage): Option {
  const [command = '', ...args] = commandLine(found);
  const isFixed = (argument: Input): boolean => argument.value !== '' && !argument.value.includes('{');
  const firstOpen = found.packageArguments.findIndex((argument) => !isFixed(argument));
  const fixed = firstOpen === -1 ? found.packageArguments : found.packageArguments.slice(0, firstOpen);
  return {
    label: `On this computer, with ${command}`,
    transport: 'stdio',
    url: null,
    command,
    args: [...args, ...fixed.flatMap(wordsOf)],
    settings: [
      ...found.packageArguments.slice(fixed.length).map((argument) => toSetting('arg', argument)),
      ...found.environmentVariables.map((setting) => toSetting('env', setting)),
    ],
  };
}

function remoteOption({ type, url, headers }: z.infer<typeof remote>): Option {
  return {
    label: `Hosted at ${url.split('/')[2]}${type === 'sse' ? ' (older SSE)' : ''}`,
    transport: type === 'sse' ? 'sse' : 'http',
    url,
    command: null,
    args: [],
    settings: headers.map((header) => toSetting('header', header)),
  };
}

/** A `server.json`, read as the ways in which Nova could run it. */
export const registryEntry = z
  .object({
    name: z.string().min(1),
    title: text,
    description: text,
    version: text,
    websiteUrl: webUrl,
    repository: z.object({ url: webUrl }).catch({ url: null }),
    remotes: listOf(remote),
    packages: listOf(localPackage),
  })
  .transform(
    ({ name, title, description, version, websiteUrl, repository, remotes, packages }): RegistryServer => ({
      name,
      title: title || name.slice(name.lastIndexOf('/') + 1),
      description,
      version,
      websiteUrl: websiteUrl ?? repository.url,
      options: [...remotes.map(remoteOption), ...packages.map(localOption)],
    }),
  );
