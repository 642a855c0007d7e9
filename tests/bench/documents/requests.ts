import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import type { ReceivedRequest } from '../../support/api-server.ts';

/** What a request should be, worked out from the raw document with none of Nova's own code. */

const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options'];

function resolve(root: any, node: any): any {
  return node?.$ref
    ? resolve(
        root,
        node.$ref
          .split('/')
          .slice(1)
          .reduce((at: any, key: string) => at[key], root),
      )
    : node;
}

export function operationsIn(document: any) {
  return Object.entries<any>(document.paths).flatMap(([path, item]) =>
    METHODS.filter((method) => item[method]).map((method) => {
      const { parameters = [], requestBody, consumes = [], summary, description } = item[method];
      return {
        method: method.toUpperCase(),
        path,
        summary: String(summary || description || path),
        parameters: [...(item.parameters ?? []), ...parameters].map((it) => resolve(document, it)),
        mediaTypes: [...Object.keys(resolve(document, requestBody)?.content ?? {}), ...consumes] as string[],
      };
    }),
  );
}
export type RawOperation = ReturnType<typeof operationsIn>[number];

async function textFor({ pattern, minLength = 0, maxLength = Infinity }: any) {
  if (!pattern) return 'a b&é'.padEnd(minLength, 'x').slice(0, maxLength);
  const texts = await fc.sample(fc.stringMatching(new RegExp(pattern)), { seed: 1, numRuns: 20 });
  return texts.find((text) => text.length > minLength && text.length <= maxLength) ?? texts[0]!;
}

/** A value that fits the schema, with its optional properties too down to `optionalLevels`. */
export async function exampleOf(root: any, node: any = root, optionalLevels = 2): Promise<any> {
  const { allOf = [], anyOf = [], ...own } = resolve(root, node) ?? {};
  const parts = [...allOf, ...anyOf.slice(0, 1)].map((part) => resolve(root, part));
  if (parts.length > 0) {
    const all = [own, ...parts];
    const required = all.flatMap((part) => part.required ?? []);
    const properties = Object.assign({}, ...all.map((part) => part.properties));
    return exampleOf(root, Object.assign({}, ...all, { required, properties }), optionalLevels);
  }
  if (own.enum) return own.enum[0];
  const [type = own.items ? 'array' : 'object'] = [own.type].flat();
  if (type === 'string') return textFor(own);
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number') return own.minimum ?? Math.min(own.maximum ?? 7, 7);
  if (type === 'array')
    return Array.fromAsync({ length: own.minItems || 1 }, () =>
      exampleOf(root, own.items, optionalLevels - 1),
    );
  const names: string[] = [
    ...(own.required ?? []),
    ...(optionalLevels > 0 ? Object.keys(own.properties ?? {}) : []),
  ];
  return Object.fromEntries(
    await Array.fromAsync(names, async (name) => [
      name,
      await exampleOf(root, own.properties?.[name], optionalLevels - 1),
    ]),
  );
}

const asField = (value: unknown) =>
  (typeof value === 'object' && !Array.isArray(value) ? [value] : [value].flat()).map((item) =>
    typeof item === 'string' ? item : JSON.stringify(item),
  );

async function assertBody(operation: RawOperation, body: any, request: ReceivedRequest) {
  if (body === undefined) return assert.equal(request.body.length, 0);
  const contentType = request.headers['content-type']!;
  assert(
    operation.mediaTypes.some((type) => contentType.startsWith(type)),
    `content type ${contentType}`,
  );
  if (contentType.includes('json')) return assert.deepEqual(JSON.parse(String(request.body)), body);
  if (!contentType.includes('form')) return assert.equal(String(request.body), body);
  const form = await new Response(request.body, { headers: { 'content-type': contentType } }).formData();
  const fields = await Array.fromAsync(form, async ([name, value]) => [
    name,
    typeof value === 'string' ? value : await value.text(),
  ]);
  assert.deepEqual(
    fields,
    Object.entries(body).flatMap(([name, value]) => asField(value).map((text) => [name, text])),
  );
}

export async function assertRequest(operation: RawOperation, args: any, request: ReceivedRequest) {
  const [route = '', fixedQuery] = operation.path.split('?');
  const url = new URL(request.url, 'http://127.0.0.1');
  assert.equal(request.method, operation.method);
  assert.equal(
    url.pathname,
    route.replace(/\{(.+?)\}/g, (_, name) => encodeURIComponent(args[name])),
  );
  const query = new URLSearchParams(fixedQuery);
  for (const { name, in: place, explode, type, collectionFormat } of operation.parameters) {
    const value = args[`${place}_${name}`] ?? args[name];
    if (place === 'header' && value !== undefined)
      assert.equal(request.headers[name.toLowerCase()], asField(value).join());
    if (place !== 'query' || new URLSearchParams(fixedQuery).has(name)) continue;
    const joined = explode === false || (type === 'array' && collectionFormat !== 'multi');
    const pairs =
      typeof value === 'object' && !Array.isArray(value) ? Object.entries(value) : [[name, value]];
    for (const [key, item] of pairs)
      for (const text of joined ? [asField(item).join()] : asField(item)) query.append(key, text);
  }
  assert.deepEqual([...url.searchParams], [...query]);
  await assertBody(operation, args.body, request);
}
