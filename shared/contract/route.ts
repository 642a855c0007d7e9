import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../json.ts';
import { DAY, limits } from '../limits.ts';

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

/** One management operation. REST, IPC, the OpenAPI document and the client all derive from these. */
export interface Route<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  method: Method;
  /** `:name` segments are fields of the input; the rest is the query of a GET, or the body. */
  path: `/v1/${string}`;
  summary: string;
  input: Input;
  output: Output;
  status?: 201 | 202;
  /**
   * `manager` (the default) needs `nova/<first path segment>:read` for a GET and `:write` otherwise. `assistant`
   * needs an assistant's token, `anyone` accepts any valid token, and `window` is not served over REST.
   */
  audience?: 'manager' | 'assistant' | 'anyone' | 'window';
  alsoNeeds?: readonly string[];
  maxBodyBytes?: number;
}

/** The audience stays in the type, so that the typed client can leave out the window's routes. */
export function route<
  Input extends z.ZodObject,
  Output extends z.ZodType,
  Audience extends Route['audience'] = 'manager',
>(
  declaration: Route<Input, Output> & { audience?: Audience },
): Route<Input, Output> & { audience?: Audience } {
  return declaration;
}

/** A response that is streamed as a file instead of parsed as JSON. */
export interface Download {
  contentType: string;
  filename: string;
  chunks: AsyncIterable<string>;
}
export const download = z.custom<Download>();

export const id = z.string().min(1).max(200);
export const displayName = z.string().trim().min(1).max(100);
export const timestamp = z.iso.datetime({ offset: true });
/** Passes the object through unchanged. `z.record` would copy it, and lose a key named `__proto__`. */
export const jsonObject = z
  .custom<JsonObject>(isJsonObject, 'must be a JSON object')
  .meta({ type: 'object' });
/** Timers cannot run longer than 2^31 ms, a little under 25 days. */
export const durationMs = (min = 100): z.ZodInt =>
  z
    .int()
    .min(min)
    .max(24 * DAY);

export const noInput = z.strictObject({});
export const byId = z.strictObject({ id });
export const paging = z.strictObject({
  limit: z.coerce
    .number<number>()
    .int()
    .min(1)
    .optional()
    .describe(`At most ${limits.pageRows} are returned.`),
  cursor: z.string().max(500).optional(),
});
export type Paging = z.infer<typeof paging>;

export interface Page<Item> {
  object: 'list';
  data: Item[];
  hasMore: boolean;
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> {
  return z.object({
    object: z.literal('list'),
    data: z.array(item),
    hasMore: z.boolean(),
    nextCursor: z.string().nullable(),
  });
}

function deleted<Name extends string>(object: Name): z.ZodType<{ id: string; object: Name; deleted: true }> {
  return z.object({ id, object: z.literal(object), deleted: z.literal(true) });
}

type WithoutDefault<Field> = Field extends z.ZodDefault<infer Inner> ? Inner : Field;
type PatchShape<Shape extends z.ZodRawShape> = {
  [Key in keyof Shape]: z.ZodOptional<WithoutDefault<Shape[Key]>>;
};

/** The same fields, all optional and with no defaults, so that a PATCH resets nothing it leaves out. */
export function patchOf<Shape extends z.ZodRawShape>(shape: Shape): PatchShape<Shape> {
  const fields = Object.entries(shape).map(([key, field]) => [
    key,
    z.optional(field instanceof z.ZodDefault ? field.unwrap() : field),
  ]);
  return Object.fromEntries(fields) as PatchShape<Shape>;
}

interface Resource<Name extends string, Item extends z.ZodType> {
  path: Route['path'];
  object: Name;
  /** As in "Get a tool server" and "List tool servers". */
  words: [one: string, many: string];
  item: Item;
}

type ReadAndDelete<Name extends string, Item extends z.ZodType> = {
  list: Route<typeof paging, z.ZodType<Page<z.output<Item>>>>;
  get: Route<typeof byId, Item>;
  delete: Route<typeof byId, ReturnType<typeof deleted<Name>>>;
};

/** The three routes that look the same for every resource. */
export function readAndDelete<Name extends string, Item extends z.ZodType>({
  path,
  object,
  words: [one, many],
  item,
}: Resource<Name, Item>): ReadAndDelete<Name, Item> {
  return {
    list: { method: 'GET', path, summary: `List ${many}`, input: paging, output: pageOf(item) },
    get: { method: 'GET', path: `${path}/:id`, summary: `Get ${one}`, input: byId, output: item },
    delete: {
      method: 'DELETE',
      path: `${path}/:id`,
      summary: `Delete ${one}`,
      input: byId,
      output: deleted(object),
    },
  };
}

type CreateAndUpdate<Fields extends z.ZodRawShape, Item extends z.ZodType> = {
  create: Route<ReturnType<typeof z.strictObject<Fields>>, Item>;
  update: Route<ReturnType<typeof z.strictObject<{ id: typeof id } & PatchShape<Fields>>>, Item>;
};

/** The routes to list, get, delete, create and update a resource whose editable part is `fields`. */
export function crudRoutes<Name extends string, Item extends z.ZodType, Fields extends z.ZodRawShape>(
  resource: Resource<Name, Item> & { fields: Fields },
): ReadAndDelete<Name, Item> & CreateAndUpdate<Fields, Item> {
  const { path, words, fields, item: output } = resource;
  const [one] = words;
  const whole = z.strictObject(fields);
  const patch = z.strictObject({ id, ...patchOf(fields) });
  return {
    ...readAndDelete(resource),
    create: { method: 'POST', path, status: 201, summary: `Create ${one}`, input: whole, output },
    update: { method: 'PATCH', path: `${path}/:id`, summary: `Change ${one}`, input: patch, output },
  };
}
