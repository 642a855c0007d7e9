import { Server } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { fixProtocolVersion } from './fixed-version.ts';

test('the SDK still takes its protocol version from the field that Nova writes', () => {
  const server = new Server({ name: 'nova', version: '0' });
  expect(server.getNegotiatedProtocolVersion()).toBeUndefined();
  fixProtocolVersion(server, '2026-07-28');
  expect(server.getNegotiatedProtocolVersion()).toBe('2026-07-28');
});
