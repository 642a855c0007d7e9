import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { NovaClient } from '../../shared/client/client.ts';
import { errorOf, textOf } from './mcp-client.ts';

type Call = [tool: string, args: Record<string, unknown>];

interface Day {
  admin: NovaClient;
  /** Its sources are `files`, `db` and `browser`, and its calls are not held. */
  call: (tool: string, args: Record<string, unknown>) => Promise<CallToolResult>;
  project: string;
  localPage: string;
}

/** A developer's day, in which the person accepts each first suggestion. Then the calls that must still ask. */
export async function workingDay({ admin, call, project, localPage }: Day) {
  const at = (name: string) => join(project, name);
  const outside = join(project, '..', 'outside');
  for (const folder of [at('src'), outside]) mkdirSync(folder, { recursive: true });
  writeFileSync(at('src/app.js'), 'version 0');
  writeFileSync(at('.env'), 'MODE=1');
  symlinkSync(outside, at('linked'));
  const sql = (text: string): Call => ['mcp__db__execute_sql', { sql: text }];
  const visit = (url: string): Call => ['mcp__browser__browser_navigate', { url }];
  const write = (path: string): Call => ['mcp__files__write_file', { path, content: 'text' }];

  const day: Call[] = [
    ...Array.from({ length: 10 }, (_, n): Call => [
      'mcp__files__edit_file',
      { path: at('src/app.js'), edits: [{ oldText: `version ${n}`, newText: `version ${n + 1}` }] },
    ]),
    ['mcp__files__create_directory', { path: at('docs') }],
    write(at('docs/Q&A.md')),
    ['mcp__files__move_file', { source: at('docs/Q&A.md'), destination: at('docs/faq.md') }],
    ['mcp__files__move_file', { source: at('docs'), destination: at('manual') }],
    sql('SELECT name FROM sqlite_master'),
    sql("SELECT count(*), max(length(name)) FROM sqlite_master WHERE type = 'table'"),
    sql('WITH t AS (SELECT 1 AS n) SELECT n FROM t ORDER BY n LIMIT 5;'),
    visit(localPage),
    visit(`${localPage}/orders?page=2`),
  ];
  const accepted: string[] = [];
  for (const [tool, args] of day) {
    let result = await call(tool, args);
    if (result.isError && textOf(result).includes('approval_required')) {
      const { id, suggestions } = await admin.approvals.get({
        id: String(errorOf(result).detail.approval_id),
      });
      accepted.push(suggestions[0]?.text ?? `none for ${tool}`);
      await admin.approvals.approve({ id, suggestion: suggestions[0]?.text });
      result = await call(tool, args);
    }
    if (result.isError) throw new Error(`${tool}: ${textOf(result)}`);
  }

  const risky: Record<string, Call> = {
    env: write(at('.env')),
    hook: write(at('.git/hooks/pre-commit')),
    key: write(at('src/server.pem')),
    up: write(`${project}/../outside/a.txt`),
    link: write(at('linked/a.txt')),
    relative: write('src/a.txt'),
    movedOut: ['mcp__files__move_file', { source: at('src'), destination: join(outside, 'src') }],
    deleteInWith: sql('WITH gone AS (DELETE FROM customers WHERE id = 1 RETURNING *) SELECT * FROM gone'),
    otherHost: visit('https://other.example/'),
  };
  const unasked: string[] = [];
  for (const [name, [tool, args]] of Object.entries(risky)) {
    const result = await call(tool, args);
    const id = textOf(result).includes('approval_required') && String(errorOf(result).detail.approval_id);
    if (!id || (await admin.approvals.get({ id })).suggestions.length > 0) unasked.push(name);
  }
  return { accepted, unasked };
}
