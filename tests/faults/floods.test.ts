import { describe, expect, test, vi } from 'vitest';
import { fromAssistants } from './floods/from-assistants.ts';
import { fromCatalogues } from './floods/from-catalogues.ts';
import { fromServers } from './floods/from-servers.ts';
import { withstand } from './floods/scene.ts';

vi.setConfig({ testTimeout: 240_000 });

describe.each([
  ['a server', fromServers],
  ['a server that keeps changing', fromCatalogues],
  ['an assistant', fromAssistants],
])('under a memory cap, a second assistant is answered all through this from %s:', (_peer, floods) => {
  test.each(Object.entries(floods))('%s', async (_name, flood) => {
    expect((await withstand(flood)).answered).toBeGreaterThan(0);
  });
});
