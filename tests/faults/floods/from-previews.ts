// What a preview reads: a source's records, and arguments that are slow to describe.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { KiB, MiB } from '../../../shared/limits.ts';
import { openApi, parameter } from '../../support/api-server.ts';
import { times, type Flood } from './scene.ts';

export const fromRecords: Record<string, Flood> = {
  async 'new records without end, of which the latest are remembered'(scene) {
    const api = await scene.startApiServer();
    let pages = 0;
    const record = (page: number, at: number) => ({
      id: `cus_${page}x${at}`,
      name: `Customer ${at}`,
      notes: 'word '.repeat(400),
    });
    api.respond = (response) =>
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify(times(2000, (at) => record(pages, at))));
    const document = openApi({
      '/customers': { get: { operationId: 'list' } },
      '/customers/{id}': {
        delete: { operationId: 'remove', parameters: [parameter('path', 'id', { required: true })] },
      },
    });
    const { apis, approvals } = scene.nova.admin;
    const { id } = await apis.register({
      name: 'api',
      baseUrl: api.url,
      allowPrivateNetwork: true,
      document,
    });
    while ((await apis.get({ id })).status === 'processing');
    const { token } = await scene.nova.addConnection({ askBeforeWrites: true, approvalWaitMs: 0 });
    const subjectOf = async (customer: string) => {
      const { detail } = await scene.call('api__api__remove', { id: customer }, token);
      return (await approvals.get({ id: detail.approval_id })).preview.subject;
    };
    for (; pages < 20; pages++) {
      await scene.call('api__api__list');
      assert.equal(await subjectOf(`cus_${pages}x1999`), 'Customer 1999');
    }
    assert.equal(await subjectOf('cus_0x0'), 'cus_0x0');
    assert.ok(statSync(join(scene.nova.dataDir, 'nova.db')).size < 56 * MiB);
  },
};

const slowTexts = [
  '(',
  "'",
  '$a',
  '/*',
  'update ',
  'a@',
  'a.',
  '://',
  'token=',
  'eyJ',
  '-----BEGIN PRIVATE KEY',
  ' [',
  '\n',
];

export const fromSlowArguments: Record<string, Flood> = {
  async 'arguments that are made to be slow to describe'(scene) {
    await scene.addListedServer('stdio');
    const { token } = await scene.nova.addConnection({ askBeforeWrites: true, approvalWaitMs: 0 });
    for (const piece of slowTexts) {
      const text = (bytes: number) => piece.repeat(bytes / piece.length);
      const args = {
        sql: text(250 * KiB),
        query: text(MiB),
        to: text(19 * KiB),
        path: `/${text(4000)}`,
        ids: times(20_000, (at) => at),
      };
      assert.equal((await scene.call('mcp__loud__save', args, token)).code, 'approval_required');
    }
  },
};
