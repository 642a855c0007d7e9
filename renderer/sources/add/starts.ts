import { parse } from 'shell-quote';
import type { DocumentOutline } from '../../../shared/contract/apis.ts';
import type { RegistryServer } from '../../../shared/contract/registry.ts';
import { readServerEntry, toSourceName, type ServerDraft } from '../../../shared/server-entry.ts';
import {
  blankReach,
  noAuth,
  reachOfDraft,
  type AuthDraft,
  type Reach,
  type Setting,
} from '../reach/reach.ts';

type DocumentSource = { document: string } | { documentUrl: string };

/** A source as far as Nova could work it out, for the person to check and complete. */
export interface Start {
  reach: Reach;
  filter?: Pick<ServerDraft, 'allowedTools' | 'blockedTools' | 'enabled'>;
  api?: { from: DocumentSource; outline: DocumentOutline; authSuggestions: AuthDraft[] };
}

export function startFromDraft(draft: ServerDraft): Start {
  const { allowedTools, blockedTools, enabled } = draft;
  return { reach: reachOfDraft(draft), filter: { allowedTools, blockedTools, enabled } };
}

export function startFromUrl(url: string): Start {
  return startFromDraft(readServerEntry(null, { url }));
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** Reads a line as it would be typed in a terminal, with any `NAME=value` in front of the program. */
export function startFromCommand(line: string, windows: boolean): Start {
  const joined = line.replace(/^\s*\$ /, '').replaceAll(/\\\r?\n/g, ' ');
  const words = parse(joined, (name) => `\${${name}}`, { escape: windows ? '^' : '\\' }).flatMap((word) => {
    if (typeof word === 'string') return word;
    if ('comment' in word) return [];
    if (word.op === 'glob') return word.pattern;
    throw new Error(
      `Nova starts one program, with no shell, so “${word.op}” cannot be used. Put quotes around it if it is part of an argument.`,
    );
  });
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  if (program < 0) throw new Error('That names no program to start.');
  const env = Object.fromEntries(
    words
      .slice(0, program)
      .map((word): [string, string] => [word.replace(ASSIGNMENT, '$1'), word.replace(ASSIGNMENT, '$2')]),
  );
  return startFromDraft(readServerEntry(null, { command: words.slice(program), env }));
}

export function startFromDocument(
  from: DocumentSource,
  outline: DocumentOutline,
  allowPrivateNetwork: boolean,
): Start {
  const authSuggestions = outline.authOptions.map(({ label: _label, scopes = [], ...option }) => ({
    ...noAuth,
    ...option,
    scopes: scopes.join(' '),
  }));
  const name = toSourceName(outline.title.toLowerCase());
  return {
    reach: {
      ...blankReach,
      name,
      transport: 'api',
      url: outline.baseUrls[0] ?? '',
      auth: authSuggestions[0] ?? noAuth,
      allowPrivateNetwork,
    },
    api: { from, outline, authSuggestions },
  };
}

export function startFromRegistry(server: RegistryServer, option: RegistryServer['options'][number]): Start {
  const settings = (place: 'env' | 'header' | 'arg'): Setting[] =>
    option.settings
      .filter((setting) => setting.place === place && (setting.required || place !== 'arg'))
      .map(({ name, value, secret, required, description }) => {
        const isTemplate = /\{.+\}/.test(value);
        return {
          name,
          credential: secret,
          value: isTemplate ? '' : value,
          placeholder: (isTemplate && value) || description || name,
          optional: !required,
        };
      });
  const plain = (value: string): Setting => ({ name: '', value, credential: false });
  return {
    reach: {
      ...blankReach,
      name: toSourceName(server.name.split('/').at(-1) ?? ''),
      transport: option.transport,
      url: option.url ?? '',
      command: option.command ?? '',
      args: [
        ...option.args.map(plain),
        ...settings('arg').flatMap((arg) => (arg.name.startsWith('-') ? [plain(arg.name), arg] : arg)),
      ],
      env: settings('env'),
      headers: settings('header'),
    },
  };
}
