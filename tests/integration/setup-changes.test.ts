import { afterEach, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { applySetup } from '../../electron/commands/setup/apply.ts';
import { describeChange } from '../../electron/commands/setup/changes.ts';
import { exportSetup } from '../../electron/commands/setup/export.ts';
import { readSetup } from '../../electron/commands/setup/setup-file.ts';
import { answerWith, openApi, startApiServer } from '../support/api-server.ts';
import { runCommand } from '../support/command.ts';
import { ADMIN_KEY, startTestNova, type TestNova } from '../support/nova.ts';

let nova: TestNova;

beforeEach(async () => {
  nova = await startTestNova();
});
afterEach(() => nova.close());

const fileOf = (content: object) => ({ format: 'nova-setup', version: 1, ...content });
const apply = async (content: object) =>
  (await applySetup(nova.admin, readSetup(fileOf(content), 'file'))).steps;
const exported = async () => (await exportSetup(nova.admin)).setup;
const server = async () => (await nova.admin.toolServers.list()).data[0]!;
const rules = async () => (await nova.admin.rules.list()).data;

const notes = { name: 'notes', transport: 'http', url: 'https://example.com/mcp' };
const hours = {
  timeZone: 'Europe/Berlin',
  outside: 'ask',
  daysOff: ['2027-12-25'],
  windows: [{ days: ['mon'], start: '09:00', end: '17:00' }],
};

describe('what an entry omits', () => {
  it('stays, in every kind of entry and at any depth', async () => {
    await nova.admin.secrets.create({ name: 'key', value: 'planted-secret' });
    await apply({
      webhooks: [{ name: 'hook', url: 'https://example.com/hook', timeoutMs: 900 }],
      skills: [{ name: 'care', description: 'Care', content: 'Be careful.' }],
      prompts: [{ name: 'ask', content: 'Ask', arguments: [{ name: 'who', required: true }] }],
      toolServers: [
        {
          ...notes,
          enabled: false,
          blockedTools: ['erase'],
          auth: { type: 'oauth', clientId: 'me', scopes: ['read'] },
          headers: { 'X-Key': { secretId: 'key' }, Accept: 'a/b' },
          overrides: { send: { approval: 'ask', readOnly: false }, find: { approval: 'ask' } },
        },
      ],
      apis: [{ name: 'pets', baseUrl: 'https://example.com', document: openApi({}), approval: 'always' }],
      connections: [
        {
          name: 'Editor',
          permissions: ['notes:read'],
          paused: true,
          dailyCredits: 5,
          workingHours: hours,
          approvalHookId: 'hook',
          toolFilters: { notes: { blockedTools: ['a'], askTools: ['b'] }, pets: { askTools: ['*'] } },
        },
      ],
    });
    const before = await exported();
    const steps = await apply({
      webhooks: [{ name: 'hook' }],
      skills: [{ name: 'care' }],
      prompts: [{ name: 'ask', arguments: [{ name: 'who' }] }],
      toolServers: [
        {
          ...notes,
          auth: { type: 'oauth' },
          headers: { Accept: 'a/b' },
          overrides: { send: { readOnly: false } },
        },
      ],
      apis: [{ name: 'pets' }],
      connections: [
        {
          name: 'Editor',
          workingHours: { windows: hours.windows },
          toolFilters: { notes: { askTools: ['b'] } },
        },
      ],
    });
    expect(steps.filter(({ outcome }) => outcome !== 'unchanged')).toEqual([]);
    expect(await exported()).toEqual(before);
  });

  it.each([
    [{ blockedTools: ['a'] }, { allowedTools: ['b'] }, { allowedTools: ['b'], blockedTools: null }],
    [{ allowedTools: ['a', 'b'] }, { blockedTools: ['a'] }, { allowedTools: ['b'], blockedTools: null }],
    [{ approval: 'once', gatedTools: ['a'] }, { approval: null }, { gatedTools: null }],
    [{ blockedTools: ['a'] }, { transport: 'stdio', command: 'x' }, { url: null, blockedTools: ['a'] }],
  ])('gives way to what excludes it (%#)', async (first, second, expected) => {
    await apply({ toolServers: [{ ...notes, enabled: false, ...first }] });
    expect(await apply({ toolServers: [{ name: 'notes', ...second }] })).toMatchObject([
      { outcome: 'updated' },
      {},
    ]);
    expect(await server()).toMatchObject(expected);
    expect(await apply({ toolServers: [{ name: 'notes', ...second }] })).toMatchObject([{ changes: [] }, {}]);
  });

  it('is required of a new entry, or nothing is changed', async () => {
    const content = { skills: [{ name: 'care', content: 'Text' }], toolServers: [{ name: 'notes' }] };
    await expect(apply(content)).rejects.toThrow('toolServers[0].transport');
    expect((await nova.admin.skills.list()).data).toEqual([]);
  });

  it('turns on a source that waited for its secret, and no other', async () => {
    const content = { toolServers: [{ ...notes, auth: { type: 'bearer', secretId: 'key' } }] };
    await apply(content);
    const rotate = async () =>
      nova.admin.secrets.rotate({ id: (await nova.admin.secrets.list()).data[0]!.id, value: 'supplied' });
    await rotate();
    await apply(content);
    expect(await server()).toMatchObject({ enabled: true, missing: [] });
    await nova.admin.toolServers.update({ id: (await server()).id, enabled: false });
    await rotate();
    await apply(content);
    expect((await server()).enabled).toBe(false);
  });
});

describe('each change', () => {
  it('is named, without credentials, in the table and as JSON', async () => {
    const local = { name: 'local', transport: 'stdio', command: 'x', enabled: false };
    const first = {
      toolServers: [{ ...local, env: { TOKEN: 'planted1', LOG_LEVEL: 'info', OLD: 'planted2' } }],
      connections: [{ name: 'Editor', permissions: ['local:read'], paused: true, workingHours: hours }],
    };
    const second = fileOf({
      settings: { detailDays: 7 },
      toolServers: [{ name: 'local', env: { TOKEN: 'planted3', LOG_LEVEL: 'debug', OLD: null } }],
      connections: [
        { name: 'Editor', permissions: ['local:write'], paused: false, workingHours: { outside: 'refuse' } },
      ],
    });
    const env = { NOVA_URL: nova.url, NOVA_TOKEN: ADMIN_KEY };
    const run = async (...flags: string[]) => {
      await apply(first);
      return (await runCommand(['apply', ...flags], { home: nova.root, stdin: JSON.stringify(second), env }))
        .stdout;
    };
    const json = await run('--json');
    expect(JSON.parse(json).steps.flatMap(({ changes }: any) => changes)).toEqual([
      { field: 'env.TOKEN', before: 'WITHHELD', after: 'WITHHELD' },
      { field: 'env.LOG_LEVEL', before: 'info', after: 'debug' },
      { field: 'env.OLD', before: 'WITHHELD', after: null },
      { field: 'paused', before: true, after: false },
      { field: 'workingHours.outside', before: 'ask', after: 'refuse' },
      { field: 'permissions', before: ['local:read'], after: ['local:write'] },
      { field: 'detailDays', before: 30, after: 7 },
    ]);
    const text = await run();
    expect(text).toContain('Editor: paused: true → false');
    expect(text).toContain('Editor: permissions: added local:write; removed local:read');
    expect(text + json).not.toContain('planted');
  });

  it('of rules is told in a sentence, without a credential that the rule names', async () => {
    const conditions = [{ argument: 'key', test: 'equals', value: 'sk-planted0123456789' }];
    const rule = { effect: 'deny', operationIds: ['mcp__notes__send'], conditions };
    const steps = await apply({ toolServers: [notes], rules: [rule] });
    expect(steps.flatMap(({ changes }) => changes).map(describeChange)).toEqual([
      'rule added: No assistant may use “Send” in notes when Key is exactly “WITHHELD”.',
    ]);
  });

  it.each([
    [
      'https://example.com/other',
      { field: 'url', before: expect.any(String), after: 'https://example.com/other' },
    ],
    ['https://example.com/mcp?api_key=planted2', { field: 'url' }],
  ])('of address to %s keeps the rules that the file has, and names the others', async (url, change) => {
    const rule = { operationIds: ['mcp__notes__send', 'mcp__other__send'] };
    const editor = { name: 'Editor', permissions: [], rules: [rule] };
    await apply({
      toolServers: [
        { ...notes, url: `${notes.url}?api_key=planted1` },
        { ...notes, name: 'other' },
      ],
      connections: [{ ...editor, rules: [rule, { operationIds: ['mcp__notes__erase'] }] }],
    });
    const steps = await apply({ toolServers: [{ name: 'notes', url }], connections: [editor] });
    expect(await rules()).toMatchObject([rule]);
    expect(steps.flatMap(({ changes }) => changes)).toEqual([
      change,
      {
        field: 'rules',
        before: expect.objectContaining({ operationIds: ['mcp__notes__erase'] }),
        after: null,
        sentence: 'Editor may use “Erase” in notes without asking, whatever the details.',
      },
    ]);
  });
});

describe('a new document in the file', () => {
  const pets = (get: string, remove: string) =>
    openApi({ '/pets': { get: { operationId: get }, delete: { operationId: remove } } });
  const content = (document: string) => ({
    apis: [{ name: 'pets', baseUrl: 'https://example.com', document, blockedTools: ['delete'] }],
    connections: [
      { name: 'Editor', permissions: ['pets.get'], rules: [{ operationIds: ['api__pets__get'] }] },
    ],
  });
  const held = async () => {
    const { apis, connections } = await exported();
    return [apis[0]!.blockedTools, connections[0]!.permissions, (await rules()).map((it) => it.operationIds)];
  };

  it('leaves the policy with its routes, however often the file is applied', async () => {
    await apply(content(pets('get', 'delete')));
    const [step] = await apply(content(pets('show', 'remove')));
    expect(step!.changes).toEqual([
      { field: 'document' },
      { field: 'blockedTools', before: ['delete'], after: ['remove'] },
    ]);
    expect(step!.notes).toContainEqual(expect.stringContaining('DELETE /pets was delete and is now remove'));
    const again = await apply(content(pets('show', 'remove')));
    expect(again.filter(({ outcome }) => outcome !== 'unchanged')).toEqual([]);
    expect(await held()).toEqual([['remove'], ['pets.show'], [['api__pets__show']]]);
  });

  it('moves no grant or rule to the route that takes a name', async () => {
    await apply(content(pets('get', 'delete')));
    await apply(content(pets('delete', 'get')));
    expect(await held()).toEqual([['get'], ['pets.delete'], [['api__pets__delete']]]);
  });

  it('that its URL gives by the time an export is applied elsewhere opens nothing', async () => {
    const [upstream, elsewhere] = await Promise.all([startApiServer(), startTestNova()]);
    onTestFinished(() => upstream.close());
    onTestFinished(() => elsewhere.close());
    upstream.respond = answerWith(200, pets('get', 'delete'));
    const { apis, connections } = content('');
    await apply({
      apis: [{ ...apis[0], document: null, documentUrl: upstream.url, allowPrivateNetwork: true }],
      connections,
    });
    const file = readSetup(await exported(), 'file');
    upstream.respond = answerWith(200, pets('delete', 'get'));
    await applySetup(elsewhere.admin, file);
    expect((await exportSetup(elsewhere.admin)).setup).toMatchObject({
      apis: [{ documentUrl: upstream.url, blockedTools: ['get'] }],
      connections: [{ permissions: ['pets.delete'], rules: [{ operationIds: ['api__pets__delete'] }] }],
    });
  });

  it('is noted if it lacks an operation that the policy names', async () => {
    const [step] = await apply({ apis: content(pets('get', 'remove')).apis });
    expect(step!.notes).toEqual([expect.stringContaining('names delete, which the document lacks')]);
  });
});

describe('rules that ask or deny', () => {
  const secrets = [{ argument: '*', test: 'matches', value: '**/.env*' }];
  const forAll = {
    effect: 'deny',
    operationIds: ['*'],
    conditions: secrets,
    except: [{ argument: '*', test: 'inProject' }],
  };

  it('are exported whole, and applied once', async () => {
    await apply({
      rules: [forAll],
      connections: [{ name: 'Editor', permissions: [], rules: [{ effect: 'ask', operationIds: ['*'] }] }],
    });
    const setup = await exported();
    expect(setup).toMatchObject({ rules: [forAll], connections: [{ rules: [{ effect: 'ask' }] }] });
    await apply(setup);
    expect((await nova.admin.rules.list({ all: true })).data).toHaveLength(2);
    const { stdout } = await runCommand(['rules', 'list'], {
      home: nova.root,
      env: { NOVA_URL: nova.url, NOVA_TOKEN: ADMIN_KEY },
    });
    expect(stdout).toContain('unless every path is in the assistant’s project.');
  });

  it('leave no allow behind if they cannot be saved', async () => {
    const steps = await apply({
      rules: [{ operationIds: ['*'] }, { ...forAll, operationIds: ['mcp__misspelt__*'] }],
    });
    expect([steps.find(({ kind }) => kind === 'rules')!.outcome, await rules()]).toEqual(['failed', []]);
  });
});
