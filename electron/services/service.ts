import type { z } from 'zod';
import type { Page, Paging, Route } from '../../shared/contract/route.ts';
import type { ResourceName, Routes } from '../../shared/contract/routes.ts';
import { invalidField, NovaError, type ErrorCode } from '../../shared/errors.ts';
import { limits } from '../../shared/limits.ts';
import type { AssistantCaller } from '../gateway/call/call.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import type { Records, StoredRecord } from '../store/records.ts';

/** Whoever runs a route: the person in the window, the admin key, or a connection's token. */
export interface Actor {
  /** The only workspace that the actor can see. */
  workspaceId: string;
  /** The name that is recorded with the actor's decisions. */
  name: string;
  /** Their `nova/` permissions. */
  permissions: ReadonlySet<string>;
  connection?: ConnectionRecord;
  /** Aborted when they stop waiting for the answer. */
  signal?: AbortSignal;
  follow?: AssistantCaller['follow'];
}

export function isInWindow({ name, connection }: Actor): boolean {
  return name === 'person' && !connection;
}

type Handler<Declared> =
  Declared extends Route<infer Input, infer Output>
    ? (input: z.output<Input>, actor: Actor) => z.output<Output> | Promise<z.output<Output>>
    : never;

/** One handler for each of a resource's routes. Its input has been validated, and its permission checked. */
export type Service<Resource extends ResourceName> = {
  [Action in keyof Routes[Resource]]: Handler<Routes[Resource][Action]>;
};

export type Services = { [Resource in ResourceName]: Service<Resource> };

type Missing<Code = ErrorCode> = Code extends `${infer Kind}_not_found` ? Kind : never;

export function notFound(kind: Missing): NovaError {
  return new NovaError(
    `${kind}_not_found`,
    `There is no ${kind.replace('_', ' ')} with that id. List them to see the ids.`,
  );
}

export function owned<Item extends StoredRecord>(
  records: Records<Item>,
  kind: Missing,
  id: string,
  actor: Actor,
): Item {
  const item = records.getIn(actor.workspaceId, id);
  if (!item) throw notFound(kind);
  return item;
}

export function assertHolds(actor: Actor, permissions: readonly string[]): void {
  const missing = permissions.filter((permission) => !actor.permissions.has(permission));
  if (missing.length === 0) return;
  throw new NovaError(
    'missing_permission',
    `This token lacks ${missing.join(' and ')}. Make one that has it in Nova's Settings.`,
    {
      missing_permissions: missing,
    },
  );
}

export function assertNameFree(
  siblings: { id: string; name: string }[],
  { id, name }: { id: string; name: string },
): void {
  if (siblings.some((other) => other.name === name && other.id !== id)) {
    throw new NovaError('name_conflict', `The name ${name} is taken. Choose another.`, { field: 'name' });
  }
}

export function rowsOf({ limit }: Paging): number {
  return Math.min(limit ?? limits.pageRows, limits.pageRows);
}

export function wholeList<Item>(data: Item[]): Page<Item> {
  return { object: 'list', data, hasMore: false, nextCursor: null };
}

/**
 * The cursor names the next item as well as its position, so that deleting the items of one
 * page does not make the next page skip any.
 */
export function paginate<Item extends { id: string }, Shown>(
  items: readonly Item[],
  paging: Paging,
  present: (item: Item) => Shown,
): Page<Shown> {
  const start = paging.cursor === undefined ? 0 : positionOf(items, paging.cursor);
  const end = start + rowsOf(paging);
  const next = items[end];
  return {
    object: 'list',
    data: items.slice(start, end).map(present),
    hasMore: next !== undefined,
    nextCursor: next
      ? Buffer.from(`${end}:${next.id.slice(0, CURSOR_ID_CHARS)}`).toString('base64url')
      : null,
  };
}

const CURSOR_ID_CHARS = 100;

function positionOf(items: readonly { id: string }[], cursor: string): number {
  const [, position, id] = /^(\d+):(.*)$/s.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (position === undefined) throw invalidField('cursor', 'must be the nextCursor of an earlier page');
  const found = items.findIndex((item) => item.id === id);
  return found === -1 ? Number(position) : found;
}

/** Drops undefined fields, so that spreading a PATCH over a record changes only the fields that it gives. */
export function given<Fields extends object>(
  fields: Fields,
): { [Key in keyof Fields]?: Exclude<Fields[Key], undefined> } {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as never;
}
