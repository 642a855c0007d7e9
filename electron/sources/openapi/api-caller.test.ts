import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import {
  answerWith,
  bodyOf,
  openApi,
  parameter,
  startApiServer,
  type ApiServer,
} from '../../../tests/support/api-server.ts';
import { tryTwice } from '../../gateway/gate/try-twice.ts';
import { systemClock } from '../../platform/clock.ts';
import { Outbound } from '../outbound.ts';
import type { ApiRecord } from '../types.ts';
import { ApiCaller } from './api-caller.ts';
import { readDocumentTask, unpackListing } from './tasks.ts';

let server: ApiServer;
let outbound: Outbound;
let concealed: string[];

beforeEach(async () => {
  server = await startApiServer();
  outbound = new Outbound({ ownPort: () => 0 });
  concealed = [];
});
afterEach(() => Promise.all([outbound.close(), server.close()]));

/** Calls the document's first operation, and once more if told to, as the gate does. */
async function callerOf(document: string, config: Partial<ApiRecord> = {}) {
  const { operations } = await unpackListing(await readDocumentTask.run(Buffer.from(document), () => {}));
  const routes = operations.map(({ http }) => http!);
  let token = 'stale';
  const caller = new ApiCaller({
    clock: systemClock,
    outbound,
    credentials: {
      reveal: (value) => (typeof value === 'string' ? value : 's3cret/+'),
      conceal: (_, value) => void concealed.push(value),
      mask: (_, text) => text,
      loadSignIn: () => undefined,
      saveSignIn: async () => {},
    },
    signIns: { accessToken: async () => token, noteRejected: () => (token = 'fresh') },
    routesOf: () => routes,
  });
  const usual = {
    name: 'pets',
    baseUrl: server.url,
    allowedHosts: [],
    auth: { type: 'none' },
    headers: {},
    allowPrivateNetwork: true,
  };
  const api = { ...usual, ...config } as ApiRecord;
  const definition = operations[0]!;
  return (args: Record<string, unknown> = {}) =>
    tryTwice((isLastTry) =>
      caller.call(
        api,
        { definition, arguments: args, readOnly: definition.http!.method === 'GET' },
        { connectionId: 'conn_a', signal: new AbortController().signal, isLastTry },
      ),
    );
}

async function sent(document: string, args?: Record<string, unknown>, config?: Partial<ApiRecord>) {
  await (
    await callerOf(document, config)
  )(args);
  return server.last();
}

const get = (path: string, ...parameters: object[]) => openApi({ [path]: { get: { parameters } } });
const post = (requestBody?: object) => openApi({ '/a': { post: { requestBody } } });
const swagger = (operation: object) =>
  JSON.stringify({ swagger: '2.0', paths: { '/a': { post: operation } } });

describe('parameters', () => {
  const list = ['a b', 'c,d'];
  const object = { R: 1, G: 2 };

  it.each<[string, object, unknown, string]>([
    ['query', {}, 'a&b=c#é', '?v=a%26b%3Dc%23%C3%A9'],
    ['query', {}, false, '?v=false'],
    ['query', {}, null, ''],
    ['query', {}, list, '?v=a%20b&v=c%2Cd'],
    ['query', {}, object, '?R=1&G=2'],
    ['query', { explode: false }, list, '?v=a%20b,c%2Cd'],
    ['query', { explode: false }, object, '?v=R,1,G,2'],
    ['query', { style: 'spaceDelimited' }, [1, 2], '?v=1%202'],
    ['query', { style: 'pipeDelimited' }, [1, 2], '?v=1%7C2'],
    ['query', { style: 'deepObject' }, { a: { b: 1 } }, '?v%5Ba%5D%5Bb%5D=1'],
    ['query', { content: { 'application/json': {} } }, [1], '?v=%5B1%5D'],
    ['path', {}, 'a b?c#d/$&', '/a%20b%3Fc%23d%2F%24%26'],
    ['path', {}, 0, '/0'],
    ['path', { explode: true }, object, '/R=1,G=2'],
    ['path', { style: 'label', explode: true }, [1, 2], '/.1.2'],
    ['path', { style: 'matrix' }, [1, 2], '/;v=1,2'],
    ['path', { style: 'matrix', explode: true }, object, '/;R=1;G=2'],
  ])('in the %s with %j write %j as %s', async (place, style, v, expected) => {
    const { url } = await sent(get(place === 'path' ? '/x/{v}' : '/x', parameter(place, 'v', style)), { v });
    expect(url).toBe(`/x${expected}`);
  });

  it.each([
    [undefined, 'v=1,2'],
    ['multi', 'v=1&v=2'],
    ['tsv', 'v=1%092'],
  ])("follow Swagger's collection format %s", async (collectionFormat, expected) => {
    const parameters = [{ name: 'v', in: 'query', type: 'array', collectionFormat }];
    expect((await sent(swagger({ parameters }), { v: [1, 2] })).url).toBe(`/a?${expected}`);
  });

  it('go into headers and cookies, and absent ones go nowhere', async () => {
    const document = get(
      '/x',
      parameter('header', 'X-Tags'),
      parameter('cookie', 'theme'),
      parameter('query', 'constructor'),
    );
    const { url, headers } = await sent(document, { 'X-Tags': ['a', 'b'], theme: 'x; admin=1' });
    expect([url, headers['x-tags'], headers.cookie]).toEqual(['/x', 'a,b', 'theme=x%3B%20admin%3D1']);
  });

  it("keep the base URL's path and query, and the route's own query", async () => {
    const document = get('/x?mode=safe&q={term}#variant', parameter('query', 'mode'));
    const { url } = await sent(
      document,
      { mode: 'other', q: 'z' },
      { baseUrl: `${server.url}/v2/?tenant=1` },
    );
    expect(url).toBe('/v2/x?tenant=1&mode=safe&q=z');
  });

  it('cannot add a line to the headers', async () => {
    const call = await callerOf(get('/x', parameter('header', 'X-Note')));
    await expect(call({ 'X-Note': 'a\r\nX-Admin: 1' })).rejects.toMatchObject({ code: 'invalid_arguments' });
    expect(server.requests).toEqual([]);
  });
});

describe('a path argument', () => {
  const document = openApi({
    '/accounts/{id}': { get: {} },
    '/accounts/export': { get: {} },
    '/accounts/{id}.csv': { get: {} },
    '/accounts/{id}/keys': { get: {} },
    '/{anything}/acc_1': { get: {} },
  });

  it.each(
    [
      '',
      ' ',
      '.',
      '..',
      '/',
      '../admin',
      'a/../../b',
      '..\\admin',
      '%2e%2E',
      '%252e%252e%252fadmin',
      '..;x',
      [],
      null,
      'export',
      'EXPORT',
      'export/',
      '%65xport',
      '1.csv',
      '1/keys',
      '1%2Fkeys',
    ].map((id) => [id]),
  )('%j is refused, and nothing is sent', async (id) => {
    await expect((await callerOf(document))({ id })).rejects.toMatchObject({
      code: 'invalid_arguments',
      detail: { may_have_run: false, problems: [{ path: '/id' }] },
    });
    expect(server.requests).toEqual([]);
  });

  it.each(['acc_1', 'group/project', 'v1..v2', '.env', '100%'])('%j arrives as one segment', async (id) => {
    expect((await sent(document, { id })).url).toBe(`/accounts/${encodeURIComponent(id)}`);
  });

  it('of any text either arrives whole in its own segment or is refused', async () => {
    const call = await callerOf(get('/a/{id}/b'));
    const unit = fc.constantFrom('.', '/', '\\', '%2e', '%2F', '%', '?', '#', ';', ' ', '\t', 'x', 'é');
    const property = fc.asyncProperty(fc.string({ unit, maxLength: 6 }), async (id) => {
      const refusal = await call({ id }).then(
        () => undefined,
        (error) => error,
      );
      if (refusal) expect(refusal.code).toBe('invalid_arguments');
      else expect(server.last().url.split('/').map(decodeURIComponent)).toEqual(['', 'a', id, 'b']);
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('bodies', () => {
  const file = { type: 'string', format: 'binary' };
  const bytes = Buffer.from([0, 255, 13, 10]);

  async function formSent(document: string, body: object) {
    const request = await sent(document, { body });
    return new Response(request.body, {
      headers: { 'content-type': request.headers['content-type']! },
    }).formData();
  }

  it('go as JSON where the operation takes it', async () => {
    const content = { 'application/xml': {}, 'application/merge-patch+json': {} };
    const { headers, body } = await sent(post({ content }), { body: { name: 'Ü', tag: null } });
    expect([headers['content-type'], String(body)]).toEqual([
      'application/merge-patch+json',
      '{"name":"Ü","tag":null}',
    ]);
  });

  it('go as a form', async () => {
    const document = post(bodyOf({}, 'application/x-www-form-urlencoded', { meta: { style: 'deepObject' } }));
    const form = await formSent(document, {
      To: '+1 555',
      Tag: ['a', 'b'],
      Rules: { a: 1 },
      meta: { k: 'v' },
      no: null,
    });
    expect([...form]).toEqual([
      ['To', '+1 555'],
      ['Tag', 'a'],
      ['Tag', 'b'],
      ['Rules', '{"a":1}'],
      ['meta[k]', 'v'],
    ]);
  });

  it.each([
    [
      'OpenAPI 3',
      post(bodyOf({ allOf: [{ properties: { files: { items: file } } }] }, 'multipart/form-data')),
    ],
    ['Swagger', swagger({ parameters: [{ name: 'files', in: 'formData', type: 'file' }] })],
  ])('go as multipart with files, in %s', async (_, document) => {
    const files = [
      { base64: bytes.toString('base64'), filename: 'a.png', content_type: 'image/png' },
      'plain',
    ];
    const form = await formSent(document, { note: 'hi', files });
    const [first, second] = form.getAll('files') as File[];
    expect([form.get('note'), first!.name, first!.type, await second!.text()]).toEqual([
      'hi',
      'a.png',
      'image/png',
      'plain',
    ]);
    expect(Buffer.from(await first!.bytes())).toEqual(bytes);
  });

  it('go as they are in any other type', async () => {
    expect(String((await sent(post(bodyOf({}, 'text/csv')), { body: 'a,b' })).body)).toBe('a,b');
    const { headers, body } = await sent(post(bodyOf(file, '*/*')), {
      body: { base64: bytes.toString('base64') },
    });
    expect([headers['content-type'], body]).toEqual(['application/octet-stream', bytes]);
  });
});

describe('credentials', () => {
  const secretId = 'sec_1';
  const basic = Buffer.from('me:s3cret/+').toString('base64');

  it.each<[ApiRecord['auth'], string | undefined]>([
    [{ type: 'none' }, undefined],
    [{ type: 'bearer', secretId }, 'Bearer s3cret/+'],
    [{ type: 'basic', username: 'me', secretId }, `Basic ${basic}`],
    [{ type: 'header', name: 'Authorization', secretId }, 's3cret/+'],
  ])('of %j are sent', async (auth, authorization) => {
    expect((await sent(get('/x'), {}, { auth })).headers.authorization).toBe(authorization);
  });

  it('are masked in their encoded forms too', async () => {
    await sent(get('/x'), {}, { auth: { type: 'basic', username: 'me', secretId } });
    await sent(get('/x'), {}, { auth: { type: 'query', name: 'key', secretId } });
    expect(concealed).toEqual([basic, 's3cret%2F%2B']);
  });

  it('cannot be replaced by arguments', async () => {
    const document = get(
      '/x',
      parameter('header', 'x-tenant'),
      parameter('query', 'filter'),
      parameter('cookie', 'sid'),
    );
    const { url, headers } = await sent(
      document,
      { 'x-tenant': 'theirs', filter: { KEY: 'theirs', 'key[0]': 'theirs', page: 2 }, sid: 'theirs' },
      {
        auth: { type: 'query', name: 'key', secretId },
        headers: { 'X-Tenant': { secretId }, Cookie: 'sid=ours' },
      },
    );
    expect([url, headers['x-tenant'], headers.cookie]).toEqual([
      '/x?key=s3cret%2F%2B&page=2',
      's3cret/+',
      'sid=ours',
    ]);
  });

  it('from a sign-in are refreshed once after a 401', async () => {
    server.respond = answerWith(401);
    const call = await callerOf(post(), { auth: { type: 'oauth' } });
    await expect(call()).rejects.toMatchObject({ code: 'upstream_auth_required', status: 502 });
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer stale',
      'Bearer fresh',
    ]);
  });

  it('are not tried again for a write that was redirected, since it ran', async () => {
    server.respond = (response, { url }) =>
      response.writeHead(url === '/a' ? 303 : 401, { location: '/done' }).end();
    const call = await callerOf(post(), { auth: { type: 'oauth' } });
    await expect(call()).rejects.toMatchObject({ detail: { may_have_run: true } });
    expect(server.requests.map(({ method }) => method)).toEqual(['POST', 'GET']);
  });
});

describe('responses', () => {
  const bytes = Buffer.from([137, 80, 0, 255]);
  const data = bytes.toString('base64');

  it.each<[string, string | Buffer, object]>([
    [
      'application/json',
      '{"id":12345678901234567890}',
      { type: 'text', text: '{"id":12345678901234567890}' },
    ],
    ['text/plain; charset=iso-8859-1', Buffer.from([0xe9]), { type: 'text', text: 'é' }],
    ['text/plain; charset=nonsense', 'é', { type: 'text', text: 'é' }],
    ['application/octet-stream', 'notes', { type: 'text', text: 'notes' }],
    ['image/png', bytes, { type: 'image', mimeType: 'image/png', data }],
    ['audio/wav', bytes, { type: 'audio', mimeType: 'audio/wav', data }],
    [
      'application/zip',
      bytes,
      {
        type: 'resource',
        resource: { uri: 'nova://api/pets/get_x', mimeType: 'application/zip', blob: data },
      },
    ],
    ['application/json', '', { type: 'text', text: '{"status":200,"status_text":"OK"}' }],
  ])('of type %s keep their content', async (type, body, block) => {
    server.respond = answerWith(200, body, { 'content-type': type });
    expect(await (await callerOf(get('/x')))()).toEqual({ content: [block] });
  });

  it('give the link to the next page', async () => {
    server.respond = answerWith(200, '[]', { link: '</x?after=9>; rel="next"' });
    expect((await (await callerOf(get('/x')))()).content[1]).toMatchObject({
      text: 'Link: </x?after=9>; rel="next"',
    });
  });

  const date = 'Fri, 25 Dec 2026 10:00:00 GMT';

  it.each<Record<string, string>>([
    { 'retry-after': '30' },
    { date, 'retry-after': 'Fri, 25 Dec 2026 10:00:30 GMT' },
    { date, 'x-ratelimit-reset': String(Date.parse(date) / 1000 + 30) },
  ])('of 429 say how long to wait, from %j', async (headers) => {
    server.respond = answerWith(429, '', headers);
    await expect((await callerOf(post()))()).rejects.toMatchObject({
      code: 'upstream_error',
      message: expect.stringContaining('Wait 30 s'),
      detail: { upstream_status: 429, retry_after_ms: 30_000, may_have_run: false },
    });
  });

  it.each([
    [422, false],
    [503, true],
  ])("of %i keep the API's words out of Nova's, and are not repeated", async (status, mayHaveRun) => {
    server.respond = answerWith(status, 'their words');
    await expect((await callerOf(post()))()).rejects.toMatchObject({
      code: 'upstream_error',
      message: expect.not.stringContaining('their words'),
      detail: { upstream_status: status, upstream_message: 'their words', may_have_run: mayHaveRun },
    });
    expect(server.requests).toHaveLength(1);
  });

  it('that are cut off are asked for once more, if the call only reads', async () => {
    server.respond = (response) =>
      server.requests.length === 1 ? response.destroy() : response.end('again');
    expect(await (await callerOf(get('/x')))()).toMatchObject({ content: [{ text: 'again' }] });
  });

  it('that never come leave a write in doubt', async () => {
    server.respond = (response) => response.destroy();
    await expect((await callerOf(post()))()).rejects.toMatchObject({ detail: { may_have_run: true } });
    expect(server.requests).toHaveLength(1);
  });
});
