// What `npm run check` cannot see: the manual's diagrams, a cycle through a subfolder, and clashing type names.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ICruiseResult } from 'dependency-cruiser';
import { expect, test } from 'vitest';

type Arrow = [from: string, to: string];

const root = join(import.meta.dirname, '..');
const read = (path: string) => readFileSync(join(root, path), 'utf8');

const cruiser = 'node_modules/dependency-cruiser/bin/dependency-cruiser.mjs';
const report = execFileSync(process.execPath, [cruiser, '-T', 'json', 'electron', 'renderer', 'shared'], {
  cwd: root,
  encoding: 'utf8',
  maxBuffer: Infinity,
});
const imports = (JSON.parse(report) as ICruiseResult).modules.flatMap(({ source, dependencies }) =>
  dependencies.map(({ resolved }): Arrow => [source, resolved]),
);

/** The imports between groups of files. A file that has no group is left out. */
function importsBetween(groupOf: (file: string) => string | undefined): Arrow[] {
  const arrows = imports.map((files) => files.map(groupOf)).filter(([from, to]) => from && to && from !== to);
  return [...new Map(arrows.map((arrow) => [arrow.join(), arrow as Arrow])).values()];
}

function leadsTo(arrows: Arrow[], start: string, end: string): boolean {
  const reached = new Set([start]);
  for (const node of reached) for (const [from, to] of arrows) if (from === node) reached.add(to);
  return reached.has(end);
}

const diagrams = Array.from(
  read('docs/architecture.md').matchAll(/```mermaid\nflowchart.*?```/gs),
  ([text]) =>
    Array.from(text.matchAll(/^ +([\w-]+) --> (.+)$/gm)).flatMap(([, from, targets]) =>
      targets!.split(' & ').map((to): Arrow => [from!, to]),
    ),
);

test.for([
  { parent: 'electron', drawn: diagrams[0]! },
  { parent: 'electron/gateway', drawn: diagrams[1]! },
])('the diagram of $parent/ matches its imports', ({ parent, drawn }) => {
  const real = importsBetween((file) => new RegExp(`^${parent}/([^/]+)/`).exec(file)?.[1]);
  const isReal = (arrow: Arrow) => real.some((other) => other.join() === arrow.join());
  expect(real.length).toBeGreaterThan(0);
  expect(
    drawn.filter((arrow) => !isReal(arrow)),
    'arrows that stand for no import',
  ).toEqual([]);
  expect(
    real.filter(([from, to]) => !leadsTo(drawn, from, to)),
    'imports that follow no arrows',
  ).toEqual([]);
});

test('no folder is in an import cycle, not even with a folder inside it', () => {
  const arrows = importsBetween(posix.dirname);
  expect(arrows.filter(([from, to]) => leadsTo(arrows, to, from))).toEqual([]);
});

test('no two exported types in electron/ share a name', () => {
  const declaration = /^export (?:abstract )?(?:class|enum|interface|type) (\w+)/gm;
  const types = globSync('electron/**/*.ts', { cwd: root }).flatMap((file) =>
    Array.from(read(file).matchAll(declaration), ([, name]) => ({ name, file })),
  );
  const clashes = [...Map.groupBy(types, ({ name }) => name).values()].filter((same) => same.length > 1);
  expect(types.length).toBeGreaterThan(0);
  expect(clashes).toEqual([]);
});
