import { expect, test } from 'vitest';
import { toolServerConfig } from '../../../shared/contract/tool-servers.ts';
import type { Source } from '../../data/lists.ts';
import { serverFields } from './save-source.ts';
import { formOfSource } from './source-form.ts';

test.for([[['contacts,invoices', 'offline']], [[]], [undefined]])(
  'saving a source keeps the scopes %j until they are edited',
  async ([scopes]) => {
    const auth = { type: 'oauth', scopes };
    const config = toolServerConfig.parse({ name: 'books', transport: 'http', auth });
    const form = formOfSource({ object: 'tool_server', ...config } as Source);
    const saved = async (edit: object) =>
      (await serverFields({ ...form, auth: { ...form.auth, ...edit } }, async () => 'secret')).auth;
    expect(await saved({})).toEqual(auth);
    expect(await saved({ scopes: 'read, write' })).toEqual({ type: 'oauth', scopes: ['read', 'write'] });
  },
);
