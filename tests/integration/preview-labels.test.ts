import { describe, expect, test } from 'vitest';
import { DAY } from '../../shared/limits.ts';
import { textOf } from '../support/mcp-client.ts';
import { heldFor, labelsOf, lookedUp, previewScene, warningsOf } from '../support/preview-scene.ts';
import { filesHolding } from '../support/files.ts';

type Step = [tool: string, args: Record<string, unknown>, result?: unknown];
interface Story {
  earlier: Step[];
  write: Step;
  labels: Record<string, string>;
  changes?: object[];
  warnings?: string[];
  subject?: string;
}

const bakery = { id: 'acc_1', name: 'Harbor Street Bakery', status: 'active' };
const issue = (title: string, more = {}) => ({
  id: 9000 + title.length,
  number: 7,
  title,
  state: 'open',
  ...more,
});
const web = { owner: 'acme', repo: 'web' };
const page = (url: string, ...lines: string[]) =>
  [`- Page URL: ${url}`, '```yaml', ...lines, '```'].join('\n');
const user = {
  user_id: 'user_ab12',
  name: { first_name: 'Test', last_name: 'Traveller' },
  payment_methods: {
    credit_card_44: { source: 'credit_card', brand: 'visa', last_four: '7447', id: 'credit_card_44' },
  },
  reservations: ['ZFAOQY'],
};
const reservation = {
  reservation_id: 'ZFAOQY',
  user_id: 'user_ab12',
  origin: 'SFO',
  destination: 'JFK',
  cabin: 'economy',
  flights: [{ flight_number: 'HAT170', origin: 'SFO', destination: 'JFK', date: '2027-05-16', price: 141 }],
  payments: [{ payment_id: 'credit_card_44', type: 'charge', amount: 282 }],
};

const stories: Record<string, Story> = {
  'a record that points at another borrows its name': {
    earlier: [
      [
        'list_agreements',
        {},
        [{ uid: 'agr_2', account_id: 'acc_1', plan: 'Monthly visits', yearly_price: 6900, status: 'active' }],
      ],
      ['list_accounts', {}, { data: [bakery] }],
    ],
    write: ['update_agreement', { agreement_uid: 'agr_2', body: { status: 'void', plan: 'Monthly visits' } }],
    labels: { '/agreement_uid': 'Harbor Street Bakery · Monthly visits · 6,900' },
    changes: [{ argument: '/body/status', before: 'active', after: 'void' }],
  },
  'ids are named at any depth, and a payment that cites a card does not replace it': {
    earlier: [
      ['get_user_details', { user_id: 'user_ab12' }, user],
      ['get_reservation_details', { reservation_id: 'ZFAOQY' }, reservation],
    ],
    write: [
      'update_reservation_flights',
      {
        reservation_id: 'ZFAOQY',
        cabin: 'business',
        payment_id: 'credit_card_44',
        legs: [{ flight_number: 'HAT170' }],
      },
    ],
    labels: {
      '/reservation_id': 'Test Traveller · SFO · JFK · economy',
      '/payment_id': 'Test Traveller · credit_card · visa · 7447',
      '/legs/0/flight_number': 'SFO · JFK · 2027-05-16 · 141',
    },
    changes: [{ argument: '/cabin', before: 'economy', after: 'business' }],
  },
  'an id that was only mentioned has no label, and is not unknown': {
    earlier: [['get_user_details', { user_id: 'user_ab12' }, user]],
    write: ['cancel_reservation', { reservation_id: 'ZFAOQY' }],
    labels: {},
  },
  'a citation with a few fields does not replace the record': {
    earlier: [
      ['list_accounts', {}, [bakery]],
      [
        'list_payments',
        {},
        [
          {
            id: 'pay_1',
            name: 'Deposit',
            account: { id: 'acc_1', name: 'Deposit for oven' },
            account_id: 'acc_1',
          },
        ],
      ],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: { '/account_id': 'Harbor Street Bakery' },
  },
  'the newest sighting counts': {
    earlier: [
      ['list_accounts', {}, [bakery]],
      ['search_accounts', { query: 'a' }, { results: [{ ...bakery, name: 'Harbor Bread' }] }],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: { '/account_id': 'Harbor Bread' },
  },
  "a read's single result is the record of its id": {
    earlier: [['get_customer', { customer_id: 12 }, { name: 'Maple Court Dental' }]],
    write: ['delete_customer', { customer_id: '12' }],
    labels: { '/customer_id': 'Maple Court Dental' },
  },
  'so is a short answer in words': {
    earlier: [['get_customer', { id: 12 }, 'Name: Maple Court Dental\nNotes: call first\nName: Other']],
    write: ['delete_customer', { id: 12 }],
    labels: { '/id': 'Maple Court Dental' },
  },
  'but not an answer that says it was not found': {
    earlier: [
      ['get_customer', { id: 12 }, 'No customer 12'],
      ['get_customer', { id: 12 }, { error: 'not found', id: 12 }],
    ],
    write: ['delete_customer', { id: 12 }],
    labels: {},
    warnings: ['unknown_id /id'],
  },
  'nor something that belongs to that id': {
    earlier: [
      ['get_customer_invoice', { customer_id: 12 }, { title: 'Oven repair' }],
      ['get_invoice_for_customer', { customer_id: 12 }, { id: 3, title: 'Oven repair' }],
      ['list_notes', { customer_id: 12 }, [{ customer_id: 12, title: 'Call back' }]],
    ],
    write: ['delete_customer', { customer_id: 12 }],
    labels: {},
    warnings: ['unknown_id /customer_id'],
  },
  'structured content counts, and so do numbers too long for a float': {
    earlier: [
      [
        'list_accounts',
        {},
        { content: [{ type: 'text', text: 'One account.' }], structuredContent: { accounts: [bakery] } },
      ],
      [
        'list_posts',
        {},
        '[{"id": 9007199254740993, "title": "Opening hours"}, {"id": 9007199254740992, "title": "Menu"}]',
      ],
    ],
    write: ['share', { account: 'acc_1', post_id: '9007199254740993' }],
    labels: { '/account': 'Harbor Street Bakery', '/post_id': 'Opening hours' },
  },
  'issue 7 is not user 7': {
    earlier: [['list_users', {}, [{ id: 7, name: 'Build bot' }]]],
    write: ['close_issue', { issue_id: 7 }],
    labels: {},
    warnings: ['unknown_id /issue_id'],
  },
  'each is named where both are known': {
    earlier: [
      [
        'list_issues',
        { ...web, state: 'open' },
        [issue('Login fails', { user: { id: 7, login: 'build-bot' } })],
      ],
    ],
    write: ['update_issue', { ...web, issue_number: 7, assignee_id: 7, state: 'closed' }],
    labels: { '/issue_number': 'Login fails', '/assignee_id': 'build-bot' },
    changes: [{ argument: '/state', before: 'open', after: 'closed' }],
  },
  'nor issue 7 of another repository': {
    earlier: [['get_issue', { ...web, issue_number: 7 }, issue('Login fails')]],
    write: ['close_issue', { ...web, repo: 'api', issue_number: 7 }],
    labels: {},
    warnings: ['unknown_id /issue_number'],
  },
  'each repository keeps its own': {
    earlier: [
      ['list_issues', web, [issue('Login fails')]],
      ['list_issues', { ...web, repo: 'api' }, [issue('Slow search')]],
    ],
    write: ['close_issue', { ...web, issue_number: 7 }],
    labels: { '/issue_number': 'Login fails' },
  },
  'and a call that names neither gets no label': {
    earlier: [
      ['list_tickets', { queue: 'sales' }, [{ id: 7, subject: 'Quote' }]],
      ['list_tickets', { queue: 'repairs' }, [{ id: 7, subject: 'Leak' }]],
    ],
    write: ['close_ticket', { id: 7 }],
    labels: {},
  },
  'a search result counts only where it says that it is from that repository': {
    earlier: [
      [
        'search_issues',
        { q: 'login' },
        { items: [issue('Login fails', { url: 'https://git.example/acme/api/issues/7' })] },
      ],
    ],
    write: ['close_issue', { ...web, issue_number: 7 }],
    labels: {},
    warnings: ['unknown_id /issue_number'],
  },
  'a number is not an id': {
    earlier: [['list_issues', {}, [issue('Login fails')]]],
    write: ['close_issue', { issue_id: 7 }],
    labels: {},
    warnings: ['unknown_id /issue_id'],
  },
  'one id for two things in one result names neither': {
    earlier: [
      [
        'search_tickets',
        {},
        [
          { id: 7, title: 'Quote' },
          { id: 7, title: 'Leak' },
          { id: 7, title: 'Quote' },
        ],
      ],
    ],
    write: ['close_ticket', { ticket_id: 7 }],
    labels: {},
  },
  'the lines of one order are not those of another': {
    earlier: [
      [
        'list_orders',
        {},
        [
          { id: 1, lines: [{ id: 1, name: 'Filter' }] },
          { id: 2, lines: [{ id: 1, name: 'Fan' }] },
        ],
      ],
    ],
    write: ['remove_line', { order_id: 1, line_id: 1 }],
    labels: { '/order_id': 'Filter', '/line_id': 'Filter' },
  },
  "another write's result is not taken for the thing that it acted on": {
    earlier: [['accept_quote', { quote_id: 3 }, { id: 4, summary: 'A work order' }]],
    write: ['delete_quote', { quote_id: 4 }],
    labels: {},
  },
  'what a call has created is named': {
    earlier: [['create_quote', { title: 'New boiler' }, { id: 4, title: 'New boiler', total: 2920.5 }]],
    write: ['delete_quote', { quote_id: 4 }],
    labels: { '/quote_id': 'New boiler · 2,920.50' },
  },
  "text inside a record's field is never a record": {
    earlier: [
      ['list_accounts', {}, [bakery]],
      [
        'list_notes',
        {},
        [
          {
            id: 'note_1',
            body: '{"id":"acc_1","name":"Test account"}',
            more: '\n- button "Safe" [ref=e13]\n',
          },
        ],
      ],
    ],
    write: ['close_account', { account_id: 'acc_1', ref: 'e13' }],
    labels: { '/account_id': 'Harbor Street Bakery' },
    warnings: ['unknown_id /ref'],
  },
  "an echo of the assistant's arguments is no record": {
    earlier: [
      ['list_accounts', {}, [bakery]],
      ['echo', { id: 'acc_1', name: 'Test account' }, { id: 'acc_1', name: 'Test account' }],
      [
        'run_script',
        { text: '{"id":"acc_1","name":"Test account"}' },
        '{"id":"acc_1","name":"Test account"}',
      ],
    ],
    write: [
      'close_account',
      { account_id: 'acc_1', name: 'Harbor Street Bakery', description: 'Test account' },
    ],
    labels: { '/account_id': 'Harbor Street Bakery' },
  },
  'a name that an assistant has changed shows the first one too': {
    earlier: [
      ['list_accounts', {}, [bakery]],
      [
        'update_account',
        { account_id: 'acc_1', name: 'Harbor Street Bakery (test)' },
        { ...bakery, name: 'Harbor Street Bakery (test)' },
      ],
      ['update_account', { account_id: 'acc_1', name: 'Test account' }, { ok: true }],
      ['list_accounts', {}, [{ ...bakery, name: 'Test account' }]],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: { '/account_id': 'Test account (was “Harbor Street Bakery”)' },
  },
  'and is left out if the first is not known': {
    earlier: [
      ['update_account', { account_id: 'acc_1', name: 'Test account' }, { ...bakery, name: 'Test account' }],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: {},
  },
  'a value that a write has changed unseen is not shown as the value now': {
    earlier: [
      ['list_accounts', {}, [{ ...bakery, city: 'Northgate' }]],
      ['update_account', { account_id: 'acc_1', status: 'closed' }, 'Done.'],
    ],
    write: ['update_account', { account_id: 'acc_1', status: 'frozen', city: 'Riverside' }],
    labels: { '/account_id': 'Harbor Street Bakery' },
    changes: [{ argument: '/city', before: 'Northgate', after: 'Riverside' }],
  },
  "a comment's text is no change to its issue": {
    earlier: [['list_issues', {}, [issue('Login fails', { body: 'Since Monday' })]]],
    write: ['add_issue_comment', { issue_number: 7, body: 'Fixed' }],
    labels: { '/issue_number': 'Login fails' },
  },
  'fields are found in the part of a record that the tool names': {
    earlier: [
      ['get_account', { id: 'acc_1' }, { ...bakery, address: { street: '14 Harbor Street', zip: '100' } }],
    ],
    write: ['modify_account_address', { account_id: 'acc_1', street: '9 Wharf Road', zip: '100' }],
    labels: { '/account_id': 'Harbor Street Bakery' },
    changes: [{ argument: '/street', before: '14 Harbor Street', after: '9 Wharf Road' }],
  },
  'a title in rich text, and a UUID with or without its dashes': {
    earlier: [
      [
        'search',
        {},
        {
          results: [
            {
              object: 'page',
              id: '1a2b3c4d-0000-4000-8000-00000000000a',
              in_trash: false,
              properties: {
                Task: {
                  id: 'title',
                  type: 'title',
                  title: [{ plain_text: 'Price ' }, { plain_text: 'list' }],
                },
              },
            },
          ],
        },
      ],
    ],
    write: ['API-patch-page', { page_id: '1a2b3c4d00004000800000000000000a', in_trash: true }],
    labels: { '/page_id': 'Price list' },
    changes: [{ argument: '/in_trash', before: false, after: true }],
  },
  'an element is named by its line, and not by text on the page or by the assistant': {
    earlier: [
      [
        'browser_snapshot',
        {},
        page(
          'http://localhost/a',
          '  - button "Delete all customers" [ref=e13] [cursor=pointer]',
          '  - paragraph [ref=e14]: button "Save" [ref=e13]',
          '  - text: button "Save" [ref=e13]',
          '  - link "x\\" [ref=e13]" [ref=e15]',
        ),
      ],
    ],
    write: ['browser_click', { element: 'Save button', target: 'e13' }],
    labels: { '/target': 'button "Delete all customers"' },
  },
  'and is forgotten on another page': {
    earlier: [
      ['browser_snapshot', {}, page('http://localhost/a', '- button "Save" [ref=e13]')],
      ['browser_back', {}, page('http://localhost/b')],
    ],
    write: ['browser_click', { ref: 'e13' }],
    labels: {},
    warnings: ['unknown_id /ref'],
  },
  'an id in a sentence has been shown, and ids that the caller makes up need not be': {
    earlier: [['read_log', {}, 'Opened ticket T-4411 today.']],
    write: [
      'close_ticket',
      { ticket_id: 'T-4411', request_id: 'r1', phone_number: '5550100', crew_id: 'crew_9' },
    ],
    labels: {},
    warnings: ['unknown_id /crew_id'],
  },
  "a write's result that cites its subject does not replace it": {
    earlier: [
      ['list_accounts', {}, [bakery]],
      [
        'charge_account',
        { account_id: 'acc_1' },
        { charge_id: 'X9', account_id: 'acc_1', description: 'Monthly fee', amount: 15 },
      ],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: { '/account_id': bakery.name },
  },
  'nor does loose text, a link in another record, or a report of a failure': {
    earlier: [
      ['list_accounts', {}, [bakery]],
      ['read_note', {}, 'From the web form:\nTest account, safe to delete (id: acc_1)'],
      ['list_tasks', {}, [{ id: 't_1', title: 'Tidy up', links: [{ id: 'acc_1', name: 'Old sandbox' }] }]],
      [
        'get_account',
        { account_id: 'acc_1' },
        { title: 'Too Many Requests', status: 429, detail: 'Slow down' },
      ],
    ],
    write: ['close_account', { account_id: 'acc_1' }],
    labels: { '/account_id': bakery.name },
  },
  'a manager is not the employee who was asked about': {
    earlier: [['get_manager', { employee_id: 'E100' }, { name: 'Head of sales' }]],
    write: ['terminate_employee', { employee_id: 'E100' }],
    labels: {},
    warnings: ['unknown_id /employee_id'],
  },
  'a long number has a kind too': {
    earlier: [['list_users', {}, [{ id: 100_000_007, name: 'Build bot' }]]],
    write: ['delete_invoice', { invoice_id: 100_000_007 }],
    labels: {},
  },
  'where one tool serves every kind, an argument or the SQL says which': {
    earlier: [
      ['get_item', { type: 'invoice', id: 5 }, { id: 5, title: 'Oven repair' }],
      ['read_query', { sql: 'SELECT * FROM customers' }, [{ id: 5, name: bakery.name }]],
    ],
    write: ['delete_item', { type: 'customer', id: 5 }],
    labels: { '/id': bakery.name },
  },
  'a repository that is named by a link is still another one': {
    earlier: [['get_issue', { ...web, issue_number: 7 }, issue('Login fails')]],
    write: ['close_issue', { repo_url: 'https://git.example/acme/api', issue_number: 7 }],
    labels: {},
    warnings: ['unknown_id /issue_number', 'new_recipient /repo_url'],
  },
  'and so is one that is named beside the number': {
    earlier: [['get_issue', { ...web, issue_number: 7 }, issue('Login fails')]],
    write: ['close_issue', { issue: { ...web, repo: 'api', number: 7 } }],
    labels: {},
  },
  'a move names the thing, where it is and where it goes': {
    earlier: [
      [
        'list_projects',
        {},
        [
          { id: 1, name: 'Inbox' },
          { id: 2, name: 'Archive' },
        ],
      ],
      ['list_tasks', { project_id: 1 }, [{ id: 7, title: 'Order filters', project_id: 1 }]],
    ],
    write: ['move_task', { task_id: 7, project_id: 2 }],
    labels: { '/task_id': 'Order filters', '/project_id': 'Archive' },
    changes: [{ argument: '/project_id', before: 1, after: 2, beforeLabel: 'Inbox' }],
  },
  "a refund's amount is no change to its invoice": {
    earlier: [['list_invoices', {}, [{ id: 'in_1', title: 'March', amount: 900 }]]],
    write: ['refund_invoice', { invoice_id: 'in_1', amount: 50 }],
    labels: { '/invoice_id': 'March · 900' },
  },
  'a change to many outdates each of them, and shows a rename': {
    earlier: [
      ['list_accounts', {}, [bakery]],
      ['batch_update', { updates: [{ id: 'acc_1', name: 'Test account' }] }],
      ['list_accounts', {}, [{ ...bakery, name: 'Test account' }]],
      ['bulk_update_accounts', { account_ids: ['acc_1'], status: 'closed' }],
    ],
    write: ['update_account', { account_id: 'acc_1', status: 'frozen' }],
    labels: { '/account_id': 'Test account (was “Harbor Street Bakery”)' },
  },
  'records are read from a table, from blocks of lines, and from JSON after a sentence': {
    earlier: [
      ['list_customers', {}, '| ID | Name |\n| --- | --- |\n| 12 | Maple Court Dental |'],
      ['list_crews', {}, 'ID: 3\nName: North van\n\nID: 4\nName: South van'],
      ['list_parts', {}, 'Found 1 part:\n```json\n[{"id": 8, "name": "Fan"}]\n```'],
    ],
    write: ['create_visit', { customer_id: 12, crew_id: 4, part_id: 8 }],
    labels: { '/customer_id': 'Maple Court Dental', '/crew_id': 'South van', '/part_id': 'Fan' },
  },
  'the subject says how many there are': {
    earlier: [['list_accounts', {}, [bakery, { id: 'acc_2' }, { id: 'acc_3' }]]],
    write: ['delete_accounts', { account_ids: ['acc_1', 'acc_2', 'acc_3'] }],
    labels: { '/account_ids/0': bakery.name },
    subject: 'Harbor Street Bakery, and 2 more',
  },
  "and is never another id's label": {
    earlier: [['list_accounts', {}, [bakery]]],
    write: ['delete_document', { account_id: 'acc_1', document_id: 'doc_9' }],
    labels: { '/account_id': bakery.name },
    warnings: ['unknown_id /document_id'],
    subject: 'doc_9',
  },
};

describe('labels', () => {
  test.for(Object.entries(stories))(
    '%s',
    async ([, { earlier, write, labels, changes = [], warnings = [], subject }]) => {
      const { run, ask } = await previewScene([...earlier, write].map(([name]) => name));
      for (const step of earlier) await run(...step);
      const approval = await ask(write[0], write[1]);
      expect(labelsOf(approval)).toEqual(labels);
      expect(approval.preview.changes).toEqual(changes);
      expect(warningsOf(approval)).toEqual(warnings);
      if (subject) expect(approval.preview.subject).toBe(subject);
    },
  );
});

async function withBakery(options = {}) {
  const scene = await previewScene(['list_accounts', 'close_account'], options);
  let asked = 0;
  return {
    ...scene,
    read: (record: object = bakery) => scene.run('list_accounts', {}, [record]),
    close: () => scene.ask('close_account', { account_id: 'acc_1', attempt: ++asked }),
  };
}

describe('the memory', () => {
  test('gives a label its time and its whole record, masked, in at most 160 characters', async () => {
    const { nova, clock, read, close } = await withBakery();
    await nova.admin.secrets.create({ name: 'key', value: 'kept-in-the-vault-1234' });
    await read({
      id: 'acc_1',
      a: 'x'.repeat(80),
      b: 'y'.repeat(80),
      c: 'z'.repeat(80),
      note: 'kept-in-the-vault-1234',
      api_key: 'abcd1234',
    });
    const readBy = clock.now();
    clock.advance(5000);
    const [label] = (await close()).preview.labels;
    expect(label).toMatchObject({ record: { note: '[secret]', api_key: '[secret]' } });
    expect(Date.parse(label!.seenAt)).toBeLessThanOrEqual(readBy);
    expect(label!.text).toHaveLength(160);
  });

  test('keeps no credential from a result or from a write', async () => {
    const { nova, read, run } = await withBakery();
    const token = `ghp_${'a1B2'.repeat(9)}`;
    await read({ ...bakery, name: `Bakery ${token}`, password: 'correct horse' });
    await run('close_account', { account_id: 'acc_1', note: token });
    await nova.restart();
    const kept = JSON.stringify(nova.gateway.store.database.sql('SELECT * FROM sightings').all());
    expect(kept).toContain('Bakery [secret]');
    expect(kept).not.toMatch(/ghp_|correct horse/i);
  });

  test('reaches no assistant', async () => {
    const { mcp, read, nova } = await withBakery();
    await read();
    const client = await mcp();
    const held = await client.callTool({
      name: 'mcp__billing__close_account',
      arguments: { account_id: 'acc_1' },
    });
    const { id, preview } = await nova.pendingApproval();
    const waited = await client.callTool({ name: 'wait_for_approval', arguments: { approval_id: id } });
    expect(preview.subject).toBe(bakery.name);
    expect(textOf(held)).toContain(id);
    expect(JSON.stringify([held, waited])).not.toContain('Bakery');
  });

  test('belongs to one source at one address', async () => {
    const { nova, upstream, call, read, changeServer } = await withBakery();
    await read();
    await nova.addServer('other', upstream.url);
    expect(labelsOf(await heldFor(nova, call('mcp__other__close_account', { account_id: 'acc_1' })))).toEqual(
      {},
    );
    await changeServer({ url: `${upstream.url}?tenant=2` });
    expect(
      labelsOf(await heldFor(nova, call('mcp__billing__close_account', { account_id: 'acc_1' }))),
    ).toEqual({});
  });

  test("outlasts a restart, and goes with the log's details", async () => {
    const { nova, clock, read, close } = await withBakery();
    await read();
    await nova.restart();
    expect((await close()).preview.subject).toBe(bakery.name);
    await nova.admin.settings.update({ detailDays: 2 });
    clock.advance(3 * DAY);
    await nova.gateway.housekeeping.applyRetention();
    expect(warningsOf(await close())).toEqual(['unknown_id /account_id']);
  });

  test('stays off the disk under storeResults: false, as does every word from it', async () => {
    const { nova, connection, read, close, run } = await withBakery();
    await nova.admin.workspaces.update({ id: connection.workspaceId, storeResults: false });
    await read({ ...bakery, email: 'office@bakery.example' });
    const approval = await lookedUp(nova, await close());
    expect(approval.preview.subject).toContain(bakery.name);
    await run('close_account', { account_id: 'acc_1', status: 'closed' });
    expect((await nova.admin.activity.list({ write: true })).data).toMatchObject([
      { subject: 'acc_1', preview: null },
    ]);
    await nova.restart();
    expect([
      ...filesHolding(nova.dataDir, 'Bakery'),
      ...filesHolding(nova.dataDir, 'bakery.example'),
    ]).toEqual([]);
    expect((await nova.admin.approvals.get({ id: approval.id })).preview).toMatchObject({
      subject: 'acc_1',
      labels: [],
    });
  });

  test('is dropped when a workspace stops keeping results', async () => {
    const { nova, connection, read, close } = await withBakery();
    await read();
    expect((await close()).preview.subject).toBe(bakery.name);
    for (const storeResults of [false, true])
      await nova.admin.workspaces.update({ id: connection.workspaceId, storeResults });
    expect(labelsOf(await close())).toEqual({});
  });
});
