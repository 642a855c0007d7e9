// Everything that answers Nova over plain HTTP: an API, a sign-in server and a webhook.
import assert from 'node:assert/strict';
import type { ServerResponse } from 'node:http';
import { brotliCompressSync, constants } from 'node:zlib';
import { KiB, MiB } from '../../../shared/limits.ts';
import { answerWith, openApi } from '../../support/api-server.ts';
import { megabytes, stream } from '../long-bodies.ts';
import { assertAnswered, assertRefused, times, type Flood } from './scene.ts';

const answerWithoutEnd = (response: ServerResponse) =>
  stream(response, 'application/json', megabytes(Infinity));

export const fromWebServices: Record<string, Flood> = {
  async 'small answers that unpack to large ones, and redirects without end'(scene) {
    const api = await scene.startApiServer();
    const packed = brotliCompressSync(Buffer.alloc(100 * MiB), {
      params: { [constants.BROTLI_PARAM_QUALITY]: 1 },
    });
    api.respond = (response, { url }) => {
      if (url === '/packed') response.writeHead(200, { 'content-encoding': 'br' }).end(packed);
      else if (url === '/loop') response.writeHead(302, { location: '/loop' }).end();
      else response.writeHead(302, { location: '/packed' }).write(Buffer.alloc(2 * MiB));
    };
    const paths = ['packed', 'moved', 'loop'].map((name) => [`/${name}`, { get: { operationId: name } }]);
    const document = openApi(Object.fromEntries(paths));
    const { apis } = scene.nova.admin;
    const { id } = await apis.register({
      name: 'api',
      baseUrl: api.url,
      allowPrivateNetwork: true,
      document,
    });
    while ((await apis.get({ id })).status === 'processing');
    for (const refusal of await Promise.all(times(40, () => scene.call('api__api__packed'))))
      assertRefused(refusal, 'upstream_error', /64 MiB/);
    assertRefused(await scene.call('api__api__moved'), 'upstream_error', /1 MiB/);
    assertRefused(await scene.call('api__api__loop'), 'upstream_error', /more than 5 times/);
  },

  async 'sign-in documents without end'(scene) {
    const service = await scene.startApiServer();
    service.respond = (response, { url }) =>
      url === '/mcp' ? response.writeHead(401).end() : answerWithoutEnd(response);
    const { toolServers } = scene.nova.admin;
    const place = { transport: 'http', url: `${service.url}/mcp`, allowPrivateNetwork: true } as const;
    const { id } = await toolServers.register({ name: 'guarded', ...place, auth: { type: 'oauth' } });
    await assert.rejects(toolServers.signIn({ id }), /1 MiB/);
  },

  async 'an approval hook whose answer is too long, which leaves the decision to the person'(scene) {
    const hook = await scene.startApiServer();
    await scene.addListedServer('http');
    const { id } = await scene.nova.admin.webhooks.create({ url: hook.url, allowPrivateNetwork: true });
    const { token } = await scene.nova.addConnection({ askBeforeWrites: true, approvalHookId: id });
    const allow = (padding: number) => answerWith(200, `{"decision":"allow"}${' '.repeat(padding)}`);
    hook.respond = allow(63 * KiB);
    assertAnswered(await scene.call('mcp__loud__save', {}, token));
    for (hook.respond of [allow(64 * KiB), answerWithoutEnd])
      assert.equal((await scene.call('mcp__loud__save', {}, token)).code, 'approval_required');
  },
};
