import { Option } from 'commander';
import type { z } from 'zod';
import type { NovaClient } from '../../../shared/client/client.ts';
import { invalidField } from '../../../shared/errors.ts';
import { parseJsonOrYaml } from '../../../shared/json-or-yaml.ts';
import { idOf, type NamedResource } from '../id-lookup.ts';
import { readText } from '../input.ts';
import { MOMENT_FORMS, readMoment } from './moments.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** How one field of a route's input is written on the command line. */
export interface Flag {
  field: string;
  attribute: string;
  options: Option[];
  read(given: unknown, nova: NovaClient): Promise<unknown>;
}

interface Form {
  /** The flag's name, where it is not the field's. */
  name?: string;
  placeholder: string;
  hint?: string;
  /** Combines the values of a repeated flag into the field's value. */
  collect?(values: unknown[]): unknown;
  read(text: string, nova: NovaClient): unknown;
}

const SECRET_PREFIX = 'secret:';
const AUTH_FORMS =
  'none, oauth, bearer:SECRET, basic:USER:SECRET, header:NAME:SECRET, query:NAME:SECRET, or JSON';

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, '-$&').toLowerCase();
}

async function textOrSecret(text: string, nova: NovaClient): Promise<unknown> {
  if (!text.startsWith(SECRET_PREFIX)) return text;
  return { secretId: await idOf(nova, 'secrets', text.slice(SECRET_PREFIX.length)) };
}

async function readAuth(text: string, nova: NovaClient): Promise<unknown> {
  if (text.startsWith('{')) return parseJsonOrYaml(text, '--auth');
  if (text === 'none' || text === 'oauth') return { type: text };
  const [, type = 'bearer', name, secret] = /^(?:bearer|(basic|header|query):([^:]*)):(.+)$/.exec(text) ?? [];
  if (!secret) throw invalidField('--auth', `must be ${AUTH_FORMS}`);
  const secretId = await idOf(nova, 'secrets', secret);
  return { type, [type === 'basic' ? 'username' : 'name']: name, secretId };
}

function pairs(name: string, readValue: Form['read'], hint?: string): Form {
  return {
    name,
    placeholder: 'NAME=VALUE',
    hint,
    collect: (entries) => Object.fromEntries(entries as [string, unknown][]),
    async read(text, nova) {
      const split = text.indexOf('=');
      if (split < 1) throw invalidField(`--${name}`, 'must be NAME=VALUE');
      return [text.slice(0, split), await readValue(text.slice(split + 1), nova)];
    },
  };
}

function reference(name: string, resource: NamedResource): Form {
  return { name, placeholder: 'name', read: (text, nova) => idOf(nova, resource, text) };
}

function moment(flag: string): Form {
  return { placeholder: 'time', hint: MOMENT_FORMS, read: (text) => readMoment(text, flag) };
}

const secretHint = `${SECRET_PREFIX}NAME stands for a secret`;
const file: Form = { placeholder: 'file', hint: '- is standard input', read: readText };

/** Fields with a command-line syntax of their own. The others get theirs from their type. */
const SPECIAL_FORMS = new Map<string, Form>([
  ['document', file],
  ['markdown', file],
  ['content', file],
  ['auth', { placeholder: 'kind', hint: AUTH_FORMS, read: readAuth }],
  ['headers', pairs('header', textOrSecret, secretHint)],
  ['env', pairs('env', textOrSecret, secretHint)],
  ['metadata', pairs('metadata', (text) => text)],
  ['args', { name: 'arg', placeholder: 'text', hint: secretHint, collect: (all) => all, read: textOrSecret }],
  ['since', moment('--since')],
  ['until', moment('--until')],
  ['workspaceId', reference('workspace', 'workspaces')],
  ['connectionId', reference('connection', 'connections')],
  ['approvalHookId', reference('approval-hook', 'webhooks')],
  ['resultHandlerId', reference('result-handler', 'webhooks')],
]);

function alternativesOf(schema: Schema): Schema[] {
  const choices = schema.anyOf ?? schema.oneOf;
  return choices
    ? choices.flatMap(alternativesOf)
    : [schema.type].flat().map((type) => ({ ...schema, type }));
}

function formOf(flag: string, { type, items, enum: choices }: Schema): Form {
  if (type === 'string') return { placeholder: 'text', hint: choices?.join(', '), read: (text) => text };
  if (type === 'array' && (items as Schema | undefined)?.type === 'string') {
    return {
      placeholder: 'a,b',
      collect: (lists) => lists.flat(),
      read: (text) => text.split(',').flatMap((item) => item.trim() || []),
    };
  }
  if (type !== 'integer' && type !== 'number') {
    return { placeholder: 'json', read: (text) => parseJsonOrYaml(text, flag) };
  }
  return {
    placeholder: 'number',
    read(text) {
      if (!/^-?\d+(\.\d+)?$/.test(text)) throw invalidField(flag, 'must be a number, such as 1500');
      return Number(text);
    },
  };
}

function helpFor({ description, default: usual }: Schema, form?: Form): string {
  const shownDefault = usual !== null && typeof usual !== 'object' && usual !== '' && JSON.stringify(usual);
  const notes = [form?.hint, form?.collect && 'repeatable', shownDefault && `default: ${shownDefault}`];
  return [description, notes.filter(Boolean).join('; ')].filter(Boolean).join(' ');
}

function switchFor(field: string, description: string): Flag {
  const name = kebabCase(field);
  const options = [new Option(`--${name}`, description), new Option(`--no-${name}`).hideHelp()];
  return { field, attribute: field, options, read: async (given) => given };
}

export function flagFor(field: string, schema: Schema): Flag {
  const alternatives = alternativesOf(schema);
  const widest = alternatives.find(({ type }) => type === 'array') ?? alternatives[0] ?? schema;
  if (widest.type === 'boolean') return switchFor(field, helpFor(schema));
  const form = SPECIAL_FORMS.get(field) ?? formOf(`--${kebabCase(field)}`, widest);
  const name = form.name ?? kebabCase(field);
  const option = new Option(`--${name} <${form.placeholder}>`, helpFor(schema, form));
  if (form.collect)
    option.argParser((text, earlier: string[] | false | undefined) => [...(earlier || []), text]);
  const nullable = alternatives.some(({ type }) => type === 'null');
  return {
    field,
    attribute: option.attributeName(),
    options: nullable ? [option, new Option(`--no-${name}`).hideHelp()] : [option],
    async read(given, nova) {
      if (given === false) return null;
      const values = await Promise.all(
        ([given].flat() as string[]).map(async (text) => form.read(text, nova)),
      );
      return form.collect ? form.collect(values) : values[0];
    },
  };
}
