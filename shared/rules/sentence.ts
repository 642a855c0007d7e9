import type { Condition, RuleBody, RuleEffect, ToolTitles } from '../contract/rules.ts';
import { moment } from '../moments.ts';
import { listed, shorten } from '../text.ts';
import { type SourceTitles, fieldName, humanize, operationTitle, splitOperationId } from '../titles.ts';
import { EVERY } from './every.ts';
import { GLOBS } from './ready-made.ts';

const MOST_NAMED = 6;
const LONGEST_TITLE = 80;

const GLOB_WORDS: Record<keyof typeof GLOBS, string> = {
  keys: 'is a key file',
  hidden: 'is a dot-file or dot-folder',
  secrets: 'is a key, an .env file or another file of credentials',
  examples: 'is a public key or an example, such as .env.example',
  addresses: 'is given',
  anything: 'is given',
};

/** What `*` stands for beside a glob. */
export function kindOfGlob(glob: string): 'web address' | 'e-mail address' | 'path' {
  if (glob.includes('://')) return 'web address';
  return glob.includes('@') && !glob.includes('/') ? 'e-mail address' : 'path';
}

function kindOf(condition: Condition): string {
  if (condition.test === 'matches') return kindOfGlob(condition.value);
  const kinds = {
    equals: 'value',
    oneOf: 'value',
    below: 'number',
    totalBelow: 'list',
    under: 'path',
    inProject: 'path',
    host: 'web address',
    readsOnly: 'SQL statement',
  };
  return kinds[condition.test];
}

function quoted(value: unknown): string {
  return typeof value === 'string' ? `“${value}”` : shorten(JSON.stringify(value) ?? 'nothing', 500);
}

/** Undefined unless it is a glob that Nova itself offers. */
export function readyMadeWords(glob: string): string | undefined {
  const [name] = Object.entries(GLOBS).find(([, known]) => known === glob) ?? [];
  if (name) return GLOB_WORDS[name as keyof typeof GLOBS];
  const folder = glob.endsWith(`/${GLOBS.hidden}`) && glob.slice(0, -GLOBS.hidden.length - 1);
  return folder ? `${GLOB_WORDS.hidden} within ${quoted(folder)}` : undefined;
}

function predicateOf(condition: Condition): string {
  switch (condition.test) {
    case 'equals':
      return `is exactly ${quoted(condition.value)}`;
    case 'oneOf':
      return `is ${listed(condition.value.map(quoted), 'or')}`;
    case 'below':
      return `is less than ${condition.value.toLocaleString('en', { maximumFractionDigits: 20 })}`;
    case 'totalBelow':
      return `adds up to less than ${condition.value.toLocaleString('en')} (${condition.fields.map(humanize).join(' × ').toLowerCase()})`;
    case 'under':
      return `is in the folder ${quoted(condition.value)}`;
    case 'inProject':
      return 'is in the assistant’s project';
    case 'matches':
      return readyMadeWords(condition.value) ?? `fits ${quoted(condition.value)}`;
    case 'host':
      return `is on ${condition.value}`;
    case 'readsOnly':
      return 'only reads';
  }
}

/** A condition that lets a call through needs every value to fit, and one that stops a call needs just one. */
function clausesOf(conditions: Condition[], letsThrough: boolean, joiner: 'and' | 'or'): string {
  const bySubject = Map.groupBy(conditions, (condition) =>
    condition.argument === EVERY
      ? `${letsThrough ? 'every' : 'any'} ${kindOf(condition)}`
      : fieldName(condition.argument),
  );
  return listed(
    Array.from(bySubject, ([subject, same]) => `${subject} ${listed(same.map(predicateOf), joiner)}`),
    joiner,
  );
}

export function toolNames(operationIds: string[], joiner: 'and' | 'or', titles: ToolTitles): string {
  const names = operationIds.map((id) => {
    // A source writes the title, so it must not be able to close the quotation and go on with the sentence.
    const title = shorten(titles[id] ?? '', LONGEST_TITLE).replace(/[“”"]/g, '’');
    return quoted(operationTitle({ title, name: splitOperationId(id).name }));
  });
  const shown = names.length > MOST_NAMED ? names.slice(0, MOST_NAMED - 1) : names;
  const rest = names.length - shown.length;
  return listed(rest > 0 ? [...shown, `${rest} more tools`] : shown, joiner);
}

function toolsOf(
  operationIds: string[],
  joiner: 'and' | 'or',
  titleOf: SourceTitles,
  toolTitles: ToolTitles,
): string {
  if (operationIds.includes(EVERY)) return 'any tool';
  const bySource = Map.groupBy(operationIds, (id) => splitOperationId(id).source ?? '');
  const parts = Array.from(bySource, ([source, ids]) => {
    if (ids.some((id) => splitOperationId(id).name === EVERY)) return `any tool of ${titleOf(source)}`;
    return `${toolNames(ids, joiner, toolTitles)} in ${titleOf(source)}`;
  });
  return listed(parts, joiner);
}

const VERBS: Record<RuleEffect, (tools: string) => string> = {
  allow: (tools) => `may use ${tools} without asking`,
  ask: (tools) => `must ask before using ${tools}`,
  deny: (tools) => `may never use ${tools}`,
};

/** The whole rule as one sentence. `connectionName` is not used where the rule is for every assistant. */
export function ruleSentence(
  rule: RuleBody,
  connectionName: string,
  titleOf: SourceTitles,
  toolTitles: ToolTitles = {},
): string {
  const { effect, connectionId, operationIds, conditions, except, expiresAt } = rule;
  const allows = effect === 'allow';
  const tools = toolsOf(operationIds, allows ? 'and' : 'or', titleOf, toolTitles);
  const forAll =
    effect === 'deny' ? `No assistant may use ${tools}` : `Every assistant ${VERBS[effect](tools)}`;
  return [
    connectionId === null ? forAll : `${connectionName} ${VERBS[effect](tools)}`,
    conditions.length > 0 ? ` when ${clausesOf(conditions, allows, 'and')}` : '',
    conditions.length + except.length === 0 ? ', whatever the details' : '',
    except.length > 0 ? `, unless ${clausesOf(except, !allows, 'or')}` : '',
    expiresAt ? `, until ${moment(expiresAt)}` : '',
    '.',
  ].join('');
}
