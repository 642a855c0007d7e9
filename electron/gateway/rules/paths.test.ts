import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { NEVER_TOUCH_SECRETS } from '../../../shared/rules/ready-made.ts';
import { applies, type RuleLogic } from './conditions.ts';
import { RuledCall } from './ruled-call.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'nova-paths-')));
afterAll(() => rmSync(root, { recursive: true }));

describe.skipIf(process.platform === 'win32')(
  'for a local server (Windows needs a privilege to make links)',
  () => {
    const project = `${root}/Acme, Inc.`;
    const judge = (terms: RuleLogic, args: Record<string, unknown>, tool = 'write_file') =>
      applies(
        terms,
        new RuledCall({ tool, arguments: args, inputSchema: () => ({}), project, isLocal: true, home: root }),
      );
    const inProject: RuleLogic = {
      effect: 'allow',
      conditions: [{ argument: '*', test: 'inProject' }],
      except: [],
    };

    if (process.platform !== 'win32') {
      for (const folder of [`${project}/config`, `${project}/docs`, `${root}/outside/deep`])
        mkdirSync(folder, { recursive: true });
      writeFileSync(`${project}/config/.env`, 'KEY=1');
      symlinkSync(`${root}/outside/deep`, `${project}/out`);
      symlinkSync(`${root}/outside/new.txt`, `${project}/dangling`);
      symlinkSync('config/.env', `${project}/notes.txt`);
      symlinkSync('config/.env', `${project}/.env.sample`);
      symlinkSync('loop', `${project}/loop`);
      symlinkSync(project, `${root}/shortcut`);
    }

    test.for([
      ['docs/Q&A.md', 'yes'],
      ['new/folder/a.md', 'yes'],
      ['out/a.md', 'no'],
      ['dangling', 'no'],
      ['../outside/a.md', 'no'],
      ['out/../a.md', 'doubt'],
      ['loop/a.md', 'doubt'],
      ['a.md; rm -rf b', 'doubt'],
    ])('%s is in the project: %s', ([path, expected]) => {
      expect(judge(inProject, { path: `${project}/${path}` })).toBe(expected);
    });

    test('a folder is the same by any link to it', () => {
      const under: RuleLogic = {
        ...inProject,
        conditions: [{ argument: 'path', test: 'under', value: `${root}/shortcut` }],
      };
      const fitting: RuleLogic = {
        ...inProject,
        conditions: [{ argument: 'path', test: 'matches', value: `${root}/shortcut/docs/*` }],
      };
      expect([under, fitting].map((terms) => judge(terms, { path: `${project}/docs/a.md` }))).toEqual([
        'yes',
        'yes',
      ]);
      expect(judge(inProject, { path: `${root}/shortcut/docs/a.md` })).toBe('yes');
    });

    test.for(['docs/a.md', '~/a.md', './a.md', ''])(
      '%j is a doubt, whichever way the rule points',
      (path) => {
        expect([judge(inProject, { path }), judge(NEVER_TOUCH_SECRETS, { path })]).toEqual([
          'doubt',
          'doubt',
        ]);
      },
    );

    test.for([
      ['config/.env', 'yes'],
      ['notes.txt', 'yes'],
      ['docs/../config/.env', 'yes'],
      ['.ssh/config', 'yes'],
      ['.env.sample', 'doubt'],
      ['.env.example', 'no'],
      ['credentials.json', 'yes'],
      ['id_rsa.pub', 'no'],
      ['config', 'no'],
      ['docs/a.md', 'no'],
    ])('%s is a secret: %s', ([path, expected]) => {
      expect(judge(NEVER_TOUCH_SECRETS, { path: `${project}/${path}` })).toBe(expected);
    });

    test.for([
      ['matches', '~/Acme, Inc./config/**'],
      ['matches', './config/**'],
      ['matches', 'config/'],
      ['matches', 'config'],
      ['equals', `${root}/shortcut/config/.env`],
    ] as const)('a denial where the path %s %s holds for every spelling', ([kind, value]) => {
      const denial: RuleLogic = {
        effect: 'deny',
        conditions: [{ argument: 'path', test: kind, value }],
        except: [],
      };
      const paths = ['config/.env', 'config/./.env', 'notes.txt', 'docs/a.md'];
      expect(paths.map((path) => judge(denial, { path: `${project}/${path}` }))).toEqual([
        'yes',
        'yes',
        'yes',
        'no',
      ]);
    });

    test('a file: address is a path', () => {
      expect(
        judge(NEVER_TOUCH_SECRETS, { url: pathToFileURL(`${project}/config/.env`).href }, 'navigate'),
      ).toBe('yes');
    });

    test('moving a folder touches what is in it', () => {
      const move = (source: string) =>
        judge(
          NEVER_TOUCH_SECRETS,
          { source: `${project}/${source}`, destination: `${project}/old` },
          'move_file',
        );
      expect([move('config'), move('docs')]).toEqual(['yes', 'no']);
    });
  },
);
