import { z } from 'zod';
import type { Books } from './books.ts';

/** An answer with a 4xx status. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface SampleCall<Input> {
  books: Books;
  now: number;
  /** The value of the path's one parameter, if it has one. */
  id: string;
  /** The query of a GET, or else the body. */
  input: Input;
}

/** One route of the sample. Both the server and the OpenAPI document are made from these. */
export interface SampleOperation<Input extends z.ZodObject = z.ZodObject> {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  operationId?: string;
  summary: string;
  description?: string;
  permissions: string[];
  /** For a POST that cannot be undone. */
  destructive?: true;
  /** A value for the path's parameter that exists in the initial records. */
  exampleId?: string;
  status?: 201;
  input: Input;
  run(call: SampleCall<z.output<Input>>): unknown;
}

export function operation<Input extends z.ZodObject>(declaration: SampleOperation<Input>): SampleOperation {
  return declaration;
}

export const accountId = z.string().meta({ description: 'From list_accounts.', examples: ['acc_1001'] });

export function find<Item extends { id: string } | { uid: string }>(
  items: Item[],
  id: string,
  noun: string,
): Item {
  const item = items.find((candidate) => ('id' in candidate ? candidate.id : candidate.uid) === id);
  if (!item) throw new Refusal(404, `There is no ${noun} ${id}.`);
  return item;
}

/** Adds a record, with an id one higher than the highest of its kind. */
export function add<Item extends { id: string }>(
  items: Item[],
  prefix: string,
  fields: Omit<Item, 'id'>,
): Item {
  const highest = items.reduce((most, { id }) => Math.max(most, Number(id.slice(prefix.length + 1))), 0);
  const item = { id: `${prefix}_${highest + 1}`, ...fields } as Item;
  items.push(item);
  return item;
}

export function matching<Item extends object>(items: Item[], filter: Partial<Item>): Item[] {
  const wanted = Object.entries(filter);
  return items.filter((item) => wanted.every(([field, value]) => item[field as keyof Item] === value));
}

export function expectStatus<Status extends string>(
  record: { status: Status },
  ...allowed: NoInfer<Status>[]
): void {
  if (allowed.includes(record.status)) return;
  throw new Refusal(409, `It is ${record.status}, and must be ${allowed.join(' or ')} for this.`);
}
