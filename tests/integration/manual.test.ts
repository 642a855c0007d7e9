import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import * as client from '../../shared/client/client.ts';
import { errorStatuses } from '../../shared/errors.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { ADMIN_KEY, startTestNova } from '../support/nova.ts';

const root = join(import.meta.dirname, '../..');
const pages = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'));
const read = (page: string) => readFileSync(join(root, 'docs', page), 'utf8');
const blocksOf = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code!);

async function startNova() {
  const nova = await startTestNova();
  onTestFinished(() => nova.close());
  return nova;
}

test.each(pages.filter((page) => blocksOf(page, 'js').length > 0))('the scripts in %s run', async (page) => {
  const nova = await startNova();
  await nova.admin.apis.addSample();
  const { id: connectionId, token: assistantToken } = await nova.addConnection({ approvalWaitMs: 0 });
  const held = nova
    .clientFor(assistantToken)
    .operations.call({ id: 'send_invoice', arguments: { invoice_id: 'inv_4001' } });
  expect((await refusalOf(held)).code).toBe('approval_required');
  const printed: unknown[] = [];
  const scope = {
    ...client,
    nova: nova.admin,
    connectionId,
    assistantToken,
    console: { log: (value: unknown) => printed.push(value) },
    process: { env: { NOVA_URL: nova.url, NOVA_TOKEN: ADMIN_KEY } },
  };
  for (const code of blocksOf(page, 'js')) {
    const body = `return (async () => {\n${code.replace(/^import .* from 'nova';$/m, '')}})()`;
    await compileFunction(body, Object.keys(scope))(...Object.values(scope));
    for (const [, promised] of code.matchAll(/console\.log.*; \/\/ (.+)/g))
      expect(printed).toContain(promised);
  }
  expect(nova.logged).toEqual([]);
});

test('the JSON examples of registrations and working hours are accepted', async () => {
  const nova = await startNova();
  for (const json of blocksOf('tool-servers.md', 'json')) {
    // Switched off, so that nothing is started or dialled.
    const body = { ...JSON.parse(json), enabled: false };
    expect(await nova.admin.toolServers.register(body)).toMatchObject(body);
  }
  const workingHours = JSON.parse(blocksOf('working-hours.md', 'json')[0]!);
  expect((await nova.addConnection({ workingHours })).workingHours).toEqual(workingHours);
});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each([...pages, '../README.md'])('every link and picture in %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"]+)/g)].map(([, link]) => link!);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(page, '..', file) : page;
    return !existsSync(join(root, 'docs', target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  expect(pages.filter((page) => !read('../README.md').includes(`(docs/${page})`))).toEqual([]);
});

test('the pages of the guide hold no code', () => {
  const [section] = /^## Guide$.*?^## /ms.exec(read('../README.md'))!;
  const guide = pages.filter((page) => section.includes(`(docs/${page})`));
  expect(guide).toContain('getting-started.md');
  expect(guide.filter((page) => read(page).includes('`'))).toEqual([]);
});

test('every error code is in the manual', () => {
  const codes = Object.keys(errorStatuses).filter((code) => !code.endsWith('_not_found'));
  expect(codes.filter((code) => !read('errors.md').includes(`\`${code}\``))).toEqual([]);
});
