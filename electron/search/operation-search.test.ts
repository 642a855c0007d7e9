import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { SearchDocument, SearchSource } from './documents.ts';
import { OperationSearch } from './operation-search.ts';

function tool(name: string, description: string, more: Partial<SearchDocument> = {}): SearchDocument {
  return { name, description, inputSchema: { type: 'object' }, permissions: [], ...more };
}

function route(name: string, line: string, title: string, permissions: string[] = []) {
  const [method, path] = line.split(' ');
  return tool(name, '', { method, path, title, permissions });
}

function source(name: string, documents: SearchDocument[], more: Partial<SearchSource> = {}): SearchSource {
  return {
    id: name,
    workspaceId: 'home',
    name,
    about: '',
    revision: '1',
    documents: () => documents,
    ...more,
  };
}

const field = source('field', [
  route('list_accounts', 'GET /v1/accounts', 'List customer accounts', ['field:read']),
  route('get_account', 'GET /v1/accounts/{account_id}', 'Get a customer account', ['field:read']),
  route('get_own_account', 'GET /v1/accounts/me', 'Who is signed in', ['field:read']),
  route('close_account', 'DELETE /v1/accounts/{account_id}', 'Close a customer account'),
  route('create_quote', 'POST /v1/quotes', 'Create a quote'),
  route('create_quote_line', 'POST /v1/quotes/{id}/lines', 'Create a quote line'),
  route('send_invoice', 'POST /v1/invoices/{id}/send', 'Send an invoice'),
  route('export_invoice', 'GET /v1/invoices/{id}.pdf', 'Export an invoice'),
  route('get_invoice', 'GET /v1/invoices/{id}', 'Get an invoice'),
  route('get_attachment', 'GET /v1/attachments/{path}', 'Get an attachment'),
  route('schedule_work_order', 'POST /v1/work-orders', 'Schedule a work order'),
  route(
    'post_agreements_by_agreement_void',
    'POST /v1/agreements/{agreement_uid}/void',
    'Void an agreement',
    ['field.agreements.void'],
  ),
]);

const desk = source('desk', [
  tool('readTextFile', 'Returns the contents of a file.'),
  tool('currentWeather', 'Tells the weather at a place.'),
  tool('sync', 'Mirrors a folder to GitHub.'),
  tool('review', 'Improves a résumé.'),
  tool('backlogtriage', ''),
  tool('rebang', '获取今日新闻'),
  tool('__proto__', 'A constructor of prototypes.'),
]);

async function open(sources = [field, desk]) {
  const search = new OperationSearch();
  onTestFinished(() => search.close());
  for (const each of sources) {
    search.update(each);
    await search.prepare(each.id);
  }
  const find = async (
    query: string,
    { workspaceId = 'home', limit = 10, allows = (_name: string) => true } = {},
  ) => {
    const found = await search.find(workspaceId, query, { limit, allows: (_sourceId, name) => allows(name) });
    return found.map(({ name }) => name);
  };
  return { search, find };
}

const numbered = (count: number) =>
  Array.from({ length: count }, (_, at) => tool(`report_${at}`, 'Prints a report.'));

describe('plain words', () => {
  test.each([
    ['void an agreement', 'post_agreements_by_agreement_void'],
    ['cancel a contract', 'post_agreements_by_agreement_void'],
    ['sending invoices', 'send_invoice'],
    ['send the invoice to Harbor Bakery', 'send_invoice'],
    ['send an invocie', 'send_invoice'],
    ['create a quote', 'create_quote'],
    ['read /home/user/plans/accounts.txt', 'readTextFile'],
    ['github', 'sync'],
    ['backlog', 'backlogtriage'],
    ['RESUME', 'review'],
    ['新闻', 'rebang'],
    ['news', 'rebang'],
    ['constructor', '__proto__'],
  ])('"%s" finds %s first', async (query, expected) => {
    const { find } = await open();
    expect((await find(query))[0]).toBe(expected);
  });

  test.each([
    'bake a chocolate cake',
    'create a sourdough starter',
    'order a pepperoni pizza',
    'qwzx',
    'the',
    '',
    '🙂',
  ])('"%s" finds nothing', async (query) => {
    const { find } = await open();
    expect(await find(query)).toEqual([]);
  });

  test('operations that share only the verb do not pad the answer', async () => {
    const { find } = await open();
    expect(await find('get the weather')).toEqual(['currentWeather']);
  });

  test('a tool named by the verb alone takes any subject', async () => {
    const { find } = await open([
      field,
      source('web', [tool('search', 'Queries the web.'), tool('add', 'Sums.')]),
    ]);
    expect(await find('search for otters')).toEqual(['search']);
    expect((await find('add 2 and 3'))[0]).toBe('add');
  });

  test('a noun is a subject even where its stem is a weak word', async () => {
    const { find } = await open([field, source('ci', [tool('list_providers', ''), tool('list_runs', '')])]);
    expect([await find('list providers'), await find('list runs')]).toEqual([
      ['list_providers'],
      ['list_runs'],
    ]);
  });

  test('a passing mention among a thousand operations is not an answer', async () => {
    const mention = tool(
      'rotate_key',
      `Rotates a key. ${'The old one stays valid. '.repeat(5)}Ask the captain.`,
    );
    const { find } = await open([source('big', [...numbered(1000), mention])]);
    expect(await find('captain of a pirate ship')).toEqual([]);
    expect(await find('captain')).toEqual(['rotate_key']);
  });

  test('the order in which sources were added decides nothing', async () => {
    const twins = [source('a', [tool('print_b', 'Prints.')]), source('b', [tool('print_c', 'Prints.')])];
    const [forward, backward] = [await open(twins), await open(twins.toReversed())];
    expect(await forward.find('print')).toEqual(['print_b', 'print_c']);
    expect(await backward.find('print')).toEqual(['print_b', 'print_c']);
  });

  test('any text is a valid query', async () => {
    const { find } = await open();
    for (const query of [
      '"invoice',
      'invoice AND (',
      'NEAR(invoice*',
      '-invoice ^',
      "invoice'); --",
      'invoice\0\ud800',
    ]) {
      expect(await find(query)).toContain('send_invoice');
    }
    expect(await find('invoice '.repeat(15_000))).toContain('send_invoice');
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary', maxLength: 200 }), async (query) => {
        expect((await find(query, { limit: 3 })).length).toBeLessThanOrEqual(3);
      }),
      { seed: 1 },
    );
  });
});

describe('routes, names and permissions', () => {
  const voiding = ['post_agreements_by_agreement_void'];

  test.each([
    ['POST /v1/agreements/{agreement_uid}/void', voiding],
    ['POST /v1/agreements/{id}/void', voiding],
    ['post /v1/agreements/:id/void', voiding],
    ['`POST /v1/agreements/agr_0042/void`', voiding],
    ['POST https://field.example/api/v1/agreements/42/void?notify=1', voiding],
    ['/agreements/42/void/', voiding],
    ['POST v1/agreements/42/void', voiding],
    ['GET /v1/accounts', ['list_accounts']],
    ['GET /v1/accounts/42', ['get_account']],
    ['GET /v1/accounts/me', ['get_own_account']],
    ['/v1/accounts/{id}', ['get_account', 'close_account']],
    ['GET /v1/invoices/7.pdf', ['export_invoice']],
    ['GET /v1/attachments/2026/plan.png', ['get_attachment']],
    ['GET /v1/invoices/7', ['get_invoice']],
    ['field.agreements.void', voiding],
    ['agreements.void', voiding],
    ['api__field__create_quote', ['create_quote']],
    ['mcp__desk____proto__', ['__proto__']],
    ['field:read', ['get_account', 'list_accounts', 'get_own_account']],
  ])('%s', async (query, expected) => {
    const { find } = await open();
    expect(await find(query)).toEqual(expected);
  });

  test('a name comes before its neighbours', async () => {
    const { find } = await open();
    expect(await find('create_quote_line')).toEqual(['create_quote_line', 'create_quote']);
  });

  test('a route that is nearly right is read as words', async () => {
    const { find } = await open();
    expect((await find('PUT /v2/agreement/void'))[0]).toBe(voiding[0]);
  });
});

describe('who sees what', () => {
  test('the grant applies before the limit', async () => {
    const { find } = await open([
      source('big', [...numbered(300), tool('other', 'Something about a report.')]),
    ]);
    expect(await find('report', { limit: 1, allows: (name) => name === 'other' })).toEqual(['other']);
  });

  test('naming an operation exactly does not get around the grant', async () => {
    const { find } = await open();
    for (const query of ['send_invoice', 'api__field__send_invoice', 'POST /v1/invoices/1/send']) {
      expect(await find(query, { allows: (name) => name !== 'send_invoice' })).not.toContain('send_invoice');
    }
  });

  test("another workspace's operations neither appear nor move the ranking", async () => {
    const { search, find } = await open();
    const before = await find('customer invoice');
    const invoices = Array.from({ length: 200 }, (_, at) => tool(`invoice_${at}`, 'A secret invoice.'));
    search.update(source('theirs', invoices, { workspaceId: 'client' }));
    expect(await find('customer invoice')).toEqual(before);
    expect(await find('invoice_7')).not.toContain('invoice_7');
    expect(await find('quote', { workspaceId: 'client' })).toEqual([]);
  });
});

describe('the index', () => {
  test('follows a new revision, a rename and a removal', async () => {
    const { search, find } = await open([source('zoo', [tool('feed_otters', '')])]);
    expect(await find('otters')).toEqual(['feed_otters']);
    search.update(source('zoo', [tool('feed_herons', '')], { revision: '2' }));
    expect([await find('otters'), await find('herons')]).toEqual([[], ['feed_herons']]);
    search.update(source('zoo', [tool('feed_herons', '')], { revision: '2', name: 'aviary' }));
    expect([await find('zoo'), await find('aviary')]).toEqual([[], ['feed_herons']]);
    search.remove('zoo');
    expect(await find('herons')).toEqual([]);
  });

  test('a search waits for the latest of several updates under way', async () => {
    const { search, find } = await open([]);
    search.update(source('big', numbered(500)));
    const found = find('otters');
    search.update(source('big', [...numbered(500), tool('feed_otters', '')], { revision: '2' }));
    expect(await found).toEqual(['feed_otters']);
  });

  test('a big source lets other work run while it is indexed', async () => {
    const { search } = await open([]);
    let [turns, done] = [0, false];
    search.update(source('big', numbered(1000)));
    void search.prepare('big').then(() => (done = true));
    for (; !done; turns++) await new Promise(setImmediate);
    expect(turns).toBeGreaterThan(20);
  });

  test('words and phrases are found in every part of a very large source', async () => {
    const tools = numbered(4500);
    for (const at of [0, 1999, 2000, 4499]) tools[at] = tool(`feed_${at}`, 'Feeds the sea otters.');
    tools[3000] = tool('feed', 'Feeds the otters at sea.');
    const { find } = await open([desk, source('big', tools)]);
    expect(await find('sea otters')).toEqual(['feed_0', 'feed_1999', 'feed_2000', 'feed_4499', 'feed']);
  });

  test('a search sees a change to a source that it has already indexed', async () => {
    for (let turns = 0; turns < 6; turns++) {
      const { search, find } = await open([]);
      const otters = [tool('feed_otters', '')];
      search.update(source('zoo', []));
      search.update(source('big', numbered(200)));
      const found = find('otters');
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      search.update(source('zoo', otters, { revision: '2' }));
      expect(await found).toEqual(['feed_otters']);
    }
  });

  test('a source is read when a search of its workspace needs it, and once for each revision', async () => {
    const { search, find } = await open([]);
    const documents = vi.fn(() => [tool('feed_otters', '')]);
    search.update(source('zoo', [], { documents }));
    await find('otters', { workspaceId: 'client' });
    expect(documents).not.toHaveBeenCalled();
    await Promise.all([find('otters'), find('otters')]);
    search.update(source('zoo', [], { documents }));
    search.update(desk);
    expect(await find('otters')).toEqual(['feed_otters']);
    expect(documents).toHaveBeenCalledOnce();
  });

  test.each(['remove', 'close'] as const)('%s stops the indexing that is under way', async (method) => {
    const { search, find } = await open([]);
    const unread = numbered(1000).values();
    search.update(source('big', [], { documents: () => unread }));
    const found = find('report');
    search[method]('big');
    expect(await found).toEqual([]);
    expect([...unread].length).toBeGreaterThan(900);
  });

  test('a source that failed to be read is tried again by the next search', async () => {
    const documents = vi
      .fn(() => [tool('feed_otters', '')])
      .mockImplementationOnce(() => {
        throw new Error('The catalogue is unreadable.');
      });
    const { find } = await open([source('zoo', [], { documents })]);
    expect(await find('otters')).toEqual(['feed_otters']);
  });

  test('a source that cannot be read is reported, and costs the others nothing', async () => {
    const documents = () => {
      throw new Error('The catalogue is unreadable.');
    };
    const { find } = await open([field, source('bad', [], { workspaceId: 'client', documents })]);
    await expect(find('anything', { workspaceId: 'client' })).rejects.toThrow('unreadable');
    expect(await find('send invoice')).toContain('send_invoice');
  });
});
