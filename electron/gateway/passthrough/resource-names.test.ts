import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ResourceNames, unqualify, type Offered } from './resource-names.ts';

function offer(uris: string[], templates: string[] = []): Offered {
  return {
    resources: uris.map((uri) => ({ uri, name: uri })),
    resourceTemplates: templates.map((uriTemplate) => ({ uriTemplate, name: uriTemplate })),
  };
}

test('a URI keeps its spelling unless two servers use it', () => {
  const names = new ResourceNames([
    ['docs', offer(['file:///a', 'file:///both'], ['note://{id}'])],
    ['wiki', offer(['file:///both'], ['page://{id}'])],
  ]);
  expect(names.resourceName('docs', 'file:///a')).toBe('file:///a');
  expect(names.resourceName('wiki', 'file:///both')).toBe('nova://source/wiki/file:///both');
  expect(names.templateName('docs', 'note://{id}')).toBe('note://{id}');
});

test('no server can speak under the scheme of Nova or for another server', () => {
  const names = new ResourceNames([['docs', offer(['nova://help/install'], ['nova://source/bank/{path}'])]]);
  expect(names.resourceName('docs', 'nova://help/install')).toBe('nova://source/docs/nova://help/install');
  expect(names.templateName('docs', 'nova://source/bank/{path}')).toMatch(/^nova:\/\/source\/docs\//);
  expect(names.claimants('nova://help/install')).toEqual([]);
});

test('every listed URI and every expansion of a listed template leads back to its own server', async () => {
  const path = fc.string({ unit: fc.constantFrom('a', 'b', '/'), maxLength: 3 });
  const uri = fc.tuple(fc.constantFrom('x://', 'y://', 'nova://', ''), path).map((parts) => parts.join(''));
  const offered = fc
    .tuple(fc.array(uri, { maxLength: 3 }), fc.array(uri, { maxLength: 2 }))
    .map(([uris, stems]) =>
      offer(
        uris,
        stems.map((stem) => `${stem}{+rest}`),
      ),
    );

  await fc.assert(
    fc.property(fc.array(offered, { maxLength: 3 }), path, (offers, rest) => {
      const servers = offers.map((each, index) => [`server${index}`, each] as const);
      const names = new ResourceNames(servers);
      const follow = (shown: string) =>
        unqualify(shown) ?? { sourceName: names.claimants(shown).join(), uri: shown };
      for (const [sourceName, { resources, resourceTemplates }] of servers) {
        for (const { uri } of resources) {
          expect(follow(names.resourceName(sourceName, uri))).toEqual({ sourceName, uri });
        }
        for (const { uriTemplate } of resourceTemplates) {
          const expand = (template: string) => template.replace('{+rest}', rest);
          const shown = expand(names.templateName(sourceName, uriTemplate));
          expect(follow(shown)).toEqual({ sourceName, uri: expand(uriTemplate) });
        }
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
