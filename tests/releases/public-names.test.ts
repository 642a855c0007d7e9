import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { restRoutes } from '../../electron/endpoints/rest/router.ts';
import { builtIns } from '../../electron/gateway/tools/tools.ts';
import * as client from '../../shared/client/client.ts';
import { errorStatuses } from '../../shared/errors.ts';

function fieldsOf(schema: z.ZodType): string[] {
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

/** Each line is a thing that programs may use, then a colon and the names within it. */
function publicNames(): string[] {
  return [
    ...restRoutes.flatMap(([name, { method, path, input, output }]) => [
      `${name} (${method} ${path}) takes: ${fieldsOf(input).join(' ')}`,
      `${name} gives: ${fieldsOf(output).join(' ')}`,
    ]),
    ...builtIns
      .values()
      .map((tool) => `tool ${tool.name}: ${Object.keys(tool.listing().inputSchema.properties!).join(' ')}`),
    ...Object.entries(errorStatuses).map(([code, status]) => `error ${code}: ${status}`),
    `exports: ${Object.keys(client).join(' ')}`,
  ].map((line) => line.trim());
}

function singly(lines: string[]): string[] {
  return lines.flatMap((line) => {
    const [thing, names = ''] = line.split(/:(?: |$)/);
    return [
      thing!,
      ...names
        .split(' ')
        .filter(Boolean)
        .map((name) => `${thing}: ${name}`),
    ];
  });
}

const promised = singly(
  readFileSync(join(import.meta.dirname, 'public-names.txt'), 'utf8')
    .trim()
    .split('\n'),
);
const current = singly(publicNames());

test('no public name is ever taken away', () => {
  expect(promised.filter((name) => !current.includes(name))).toEqual([]);
});

test('a new public name is added to the list of those promised', () => {
  expect(current.filter((name) => !promised.includes(name))).toEqual([]);
});
