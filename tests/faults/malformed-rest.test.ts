import { test, vi } from 'vitest';
import { routeTable } from '../../shared/contract/routes.ts';
import { ADMIN_KEY } from '../support/nova.ts';
import { goodInputs } from './good-inputs.ts';
import { junkScene } from './junk-scene.ts';
import { asQuery, asText, brokenBodies, samples, spoiled } from './junk.ts';

vi.setConfig({ testTimeout: 240_000 });

test('every REST route answers spoiled input without a server error', async () => {
  const scene = await junkScene();
  const inputs = await goodInputs(scene);
  const onRest = [...routeTable].filter(([, route]) => route.audience !== 'window');
  const deletionsLast = onRest.toSorted(
    ([, a], [, b]) => Number(a.method === 'DELETE') - Number(b.method === 'DELETE'),
  );
  let serial = 0;

  for (const [name, { method, path, input, audience }] of deletionsLast) {
    const bearer = audience === 'assistant' ? scene.connection.token : ADMIN_KEY;
    // A folder's name would have Nova write there.
    const fields = Object.keys(input.shape).filter((field) => field !== 'projectDir');
    const known = { id: 'none', ...inputs[name.split('.')[0]!] };
    const good = Object.fromEntries(Object.entries(known).filter(([field]) => fields.includes(field)));

    for (const message of await samples(spoiled(good, fields), 10 + 6 * fields.length)) {
      if (typeof good.name === 'string' && message.name === good.name && method === 'POST')
        message.name += ++serial;
      const filled = path.replaceAll(/:(\w+)/g, (_, field) => {
        const segment = encodeURIComponent(asText(message[field])) || '%';
        delete message[field];
        return segment;
      });
      if (method === 'GET') await scene.send(method, `${filled}?${asQuery(message)}`, bearer);
      else await scene.send(method, filled, bearer, JSON.stringify(message));
    }
    const plainPath = path.replaceAll(/:\w+/g, known.id);
    if (method !== 'GET') for (const body of brokenBodies) await scene.send(method, plainPath, bearer, body);
  }
  await scene.expectUnharmed(200, 201, 202, 400, 404, 409);
});
