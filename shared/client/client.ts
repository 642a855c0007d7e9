import { errorBody } from '../contract/error-body.ts';
import type { Download, Page, Route } from '../contract/route.ts';
import {
  routeTable,
  type InputOf,
  type OutputOf,
  type RestRouteName,
  type RouteName,
  type Routes,
} from '../contract/routes.ts';
import { invalidField, NovaError } from '../errors.ts';
import type { JsonObject } from '../json.ts';

export { NovaError } from '../errors.ts';
export type { InputOf, OutputOf, RouteName } from '../contract/routes.ts';

/** An input with no required field may be left out. */
type Given<Input> = Record<string, never> extends Input ? [input?: Input] : [input: Input];

type WithInput<Name extends RouteName> = (...input: Given<InputOf<Name>>) => Promise<OutputOf<Name>>;

type WithIdFirst<Name extends RouteName> = (
  id: string,
  ...rest: Given<Omit<InputOf<Name>, 'id'>>
) => Promise<OutputOf<Name>>;

// The order matters: `Parameters<…>` and a method passed as a callback go by the last form.
type Call<Name extends RouteName> =
  InputOf<Name> extends { id: string } ? WithIdFirst<Name> & WithInput<Name> : WithInput<Name>;

/** The routes as methods, grouped by resource. */
type BoundRoutes<Names extends RouteName> = {
  [Resource in keyof Routes]: {
    [Name in Names as Name extends `${Resource}.${infer Action}` ? Action : never]: Call<Name>;
  };
};

export type NovaClient = BoundRoutes<RestRouteName>;

export interface ClientOptions {
  /** Such as `http://127.0.0.1:6682`. */
  url: string;
  token: string;
  fetch?: typeof fetch;
}

/** A client of Nova's REST API. A refusal is thrown as a `NovaError`. */
export function createClient({ url, token, fetch: send = fetch }: ClientOptions): NovaClient {
  const call = async ({ method, path }: Route, input: JsonObject): Promise<unknown> => {
    const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
    const filledPath = path.replaceAll(/:(\w+)/g, (_match, field: string) => {
      const value = String(fields.get(field));
      fields.delete(field);
      // A URL would drop these, and so lead to another route.
      if (/^\.{0,2}$/.test(value)) throw invalidField(field, 'names nothing');
      return encodeURIComponent(value);
    });
    const target = new URL(filledPath, url);
    if (method === 'GET') for (const [field, value] of fields) target.searchParams.set(field, String(value));
    const response = await send(target, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: method === 'GET' ? null : JSON.stringify(Object.fromEntries(fields)),
    });
    return readAnswer(response);
  };
  const client: Record<
    string,
    Record<string, (first?: string | JsonObject, rest?: JsonObject) => unknown>
  > = {};
  for (const [name, route] of routeTable) {
    const [resource = '', action = ''] = name.split('.');
    (client[resource] ??= {})[action] = (first = {}, rest = {}) =>
      call(route, typeof first === 'string' ? { ...rest, id: first } : first);
  }
  return client as unknown as NovaClient;
}

async function readAnswer(response: Response): Promise<unknown> {
  if (!response.ok) {
    const body = errorBody.safeParse(await response.json().catch(() => null));
    if (body.success) throw NovaError.fromBody(body.data);
    throw new NovaError(
      'service_unavailable',
      `${response.url} answered ${response.status}, but not as Nova would.`,
    );
  }
  const filename = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1];
  if (!filename || !response.body) return response.json();
  return {
    filename,
    contentType: response.headers.get('content-type') ?? '',
    chunks: response.body.pipeThrough(new TextDecoderStream()),
  } satisfies Download;
}

/** Follows a list route's cursor to its end. */
export async function listAll<Input extends { cursor?: string | undefined }, Item>(
  list: (input: Input) => Promise<Page<Item>>,
  input?: NoInfer<Input>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await list({ ...input, ...(cursor && { cursor }) } as Input);
    items.push(...page.data);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}
