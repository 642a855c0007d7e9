import { describe, expect, test } from 'vitest';
import { trayView } from './tray-view.ts';

const assistant = (name: string, state = {}) => ({
  id: `con_${name}`,
  workspaceId: 'ws_1',
  name,
  paused: false,
  hasHours: false,
  insideHours: true,
  ...state,
});
const offHours = { hasHours: true, insideHours: false };
const troubled = { id: 'src_1', workspaceId: 'ws_2', name: 'github', problem: 'Signed out.' };

const viewOf = (state = {}) =>
  trayView({
    version: '1.0.0',
    url: 'http://127.0.0.1:6682',
    dataDir: '/data',
    paused: false,
    pendingApprovals: 0,
    pendingConsents: 0,
    assistants: [],
    hoursChangeAt: null,
    troubledSources: [],
    secretProtection: 'keychain',
    secretProblem: null,
    storageProblem: null,
    recovery: null,
    ...state,
  });
const itemOf = (state: object, label: string): any =>
  viewOf(state).menu.find((item) => item !== 'separator' && item.label === label);

describe('the state at a glance', () => {
  test.each([
    [{}, 'running', 'Nova is running'],
    [{ assistants: [assistant('Codex', offHours)] }, 'off-hours', 'Codex is outside working hours'],
    [
      { assistants: [assistant('Codex', offHours), assistant('Zed', offHours)] },
      'off-hours',
      '2 assistants are outside working hours',
    ],
    [
      { assistants: [assistant('Zed', { paused: true }), assistant('Codex', offHours)] },
      'paused',
      'Zed is paused',
    ],
    [
      { troubledSources: [troubled], assistants: [assistant('Zed', { paused: true })] },
      'trouble',
      '1 problem to look at',
    ],
    [{ secretProblem: 'Locked.', storageProblem: 'Full.' }, 'trouble', '2 problems to look at'],
    [{ paused: true, troubledSources: [troubled] }, 'paused', 'All calls through Nova are paused'],
    [{ paused: true, pendingApprovals: 2, pendingConsents: 1 }, 'waiting', '3 requests waiting for you'],
  ])('%j is %s', (overview, state, status) => {
    expect(viewOf(overview)).toMatchObject({ state, status });
  });
});

describe('the menu', () => {
  test('a click reviews what is waiting, and otherwise opens the window', () => {
    expect(viewOf({ pendingApprovals: 1 }).onClick).toEqual({ do: 'review' });
    expect(viewOf().onClick).toEqual({ do: 'open' });
  });

  test.each([false, true])('says what a pause does not cover (paused: %s)', (paused) => {
    const lines = viewOf({ paused }).menu.map((item) => (item === 'separator' ? '' : item.label));
    expect(lines.join(' ')).toMatch(
      /all assistants Nova cannot stop an assistant’s own tools, or servers that/,
    );
  });

  test('leads to a source in trouble, in its own workspace', () => {
    expect(itemOf({ troubledSources: [troubled] }, 'github needs attention…').action).toEqual({
      do: 'open',
      place: { screen: 'sources', workspaceId: 'ws_2', id: 'src_1' },
    });
  });

  test('resumes an assistant that is paused', () => {
    const [item] = itemOf({ assistants: [assistant('Zed', { paused: true })] }, 'Pause one').submenu;
    expect(item).toMatchObject({ label: 'Zed', checked: true, action: { do: 'pause', paused: false } });
  });

  test('offers one more hour only to assistants that have hours', () => {
    const [zed, codex, cline] = [
      assistant('Zed'),
      assistant('Codex', offHours),
      assistant('Cline', offHours),
    ];
    expect(itemOf({ assistants: [zed, codex] }, 'One more hour for Codex').action.assistants).toEqual([
      codex,
    ]);
    const [forAll] = itemOf({ assistants: [zed, codex, cline] }, 'One more hour').submenu;
    expect(forAll.action.assistants).toEqual([codex, cline]);
  });

  test('a name cannot add a line or reverse the text around it', () => {
    const { status } = viewOf({ assistants: [assistant('a\n\u202Eb', { paused: true })] });
    expect(status).toBe('a \uFFFDb is paused');
  });
});
