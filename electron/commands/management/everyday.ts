import type { Command } from 'commander';
import { listAll } from '../../../shared/client/client.ts';
import type { Paging } from '../../../shared/contract/route.ts';
import { invalidField } from '../../../shared/errors.ts';
import { plural } from '../../../shared/text.ts';
import type { OpenContext, CommandContext } from '../context.ts';
import { idOf } from '../id-lookup.ts';
import { table } from '../tables.ts';
import { print, printJson } from '../terminal.ts';
import { show } from './output.ts';

function report({ json }: CommandContext, answer: object, sentence: string): void {
  if (json) printJson(answer);
  else print(sentence);
}

async function status(context: CommandContext): Promise<void> {
  const { nova, url } = context;
  const [{ paused }, connections, toolServers, apis, approvals] = await Promise.all([
    nova.settings.get(),
    listAll(nova.connections.list),
    listAll(nova.toolServers.list),
    listAll(nova.apis.list),
    listAll((page: Paging) => nova.approvals.list({ ...page, status: 'pending' })),
  ]);
  const sources = [...toolServers, ...apis].map(({ name, status, toolCount, pendingChanges, problem }) => ({
    name,
    status,
    operations: toolCount,
    pendingChanges,
    problem,
  }));
  const assistants = connections.filter(({ manages }) => !manages);
  const sections = [
    `Nova is ${paused ? 'paused' : 'running'} at ${url}`,
    `Waiting for you\n${table(approvals)}`,
    `Assistants\n${table(assistants)}`,
    `Sources\n${table(sources)}`,
  ];
  report(context, { url, paused, approvals, assistants, sources }, sections.join('\n\n'));
}

async function setPaused(context: CommandContext, paused: boolean, name?: string): Promise<void> {
  const { nova } = context;
  const answer =
    name === undefined
      ? await nova.settings.update({ paused })
      : await nova.connections.update({ id: await idOf(nova, 'connections', name), paused });
  report(context, answer, `${paused ? 'Paused' : 'Resumed'} ${name ?? 'Nova'}.`);
}

async function decide(
  context: CommandContext,
  ids: string[],
  decideOne: (approvals: CommandContext['nova']['approvals'], id: string) => Promise<object>,
): Promise<void> {
  const data = [];
  for (const id of ids) data.push(await decideOne(context.nova.approvals, id));
  await show({ object: 'list', data, hasMore: false, nextCursor: null }, context.json);
}

async function changeGrant(
  context: CommandContext,
  name: string,
  change: (held: string[]) => string[],
): Promise<void> {
  const { connections } = context.nova;
  const id = await idOf(context.nova, 'connections', name);
  const held = (await connections.get({ id })).permissions;
  const answer = await connections.update({ id, permissions: change(held) });
  const { permissions } = answer;
  report(
    context,
    answer,
    [`${answer.name} has ${plural(permissions.length, 'permission')}.`, ...permissions].join('\n  '),
  );
}

/** Refuses a permission that is not held, so that a misspelt one does not seem to have been revoked. */
function without(held: string[], revoked: string[]): string[] {
  const unheld = revoked.find((permission) => !held.includes(permission));
  if (unheld) throw invalidField(unheld, `is not among its permissions, which are: ${held.join(', ')}`);
  return held.filter((permission) => !revoked.includes(permission));
}

export function addEverydayCommands(program: Command, open: OpenContext): void {
  program
    .command('status')
    .description('Show what waits for you, the assistants and the sources')
    .action(async () => status(await open()));
  program
    .command('approve <ids...>')
    .description('Approve waiting calls')
    .option('--run', 'send each now, even if its assistant has stopped waiting')
    .action(async (ids: string[], { run }: { run?: boolean }) =>
      decide(await open(), ids, (approvals, id) => approvals.approve({ id, run })),
    );
  program
    .command('deny <ids...>')
    .description('Deny waiting calls')
    .option('--reason <text>', 'what the assistant is told')
    .action(async (ids: string[], { reason }: { reason?: string }) =>
      decide(await open(), ids, (approvals, id) => approvals.deny({ id, reason })),
    );
  program
    .command('pause [connection]')
    .description('Pause one connection, or all of them')
    .action(async (name?: string) => setPaused(await open(), true, name));
  program
    .command('resume [connection]')
    .description('End a pause')
    .action(async (name?: string) => setPaused(await open(), false, name));
  program
    .command('grant <connection> <permissions...>')
    .description('Add permissions to a connection')
    .action(async (name: string, added: string[]) =>
      changeGrant(await open(), name, (held) => [...new Set([...held, ...added])]),
    );
  program
    .command('revoke <connection> <permissions...>')
    .description('Take permissions from a connection')
    .action(async (name: string, revoked: string[]) =>
      changeGrant(await open(), name, (held) => without(held, revoked)),
    );
}
