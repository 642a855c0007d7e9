import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, Server } from '@modelcontextprotocol/server';
import { expect, it } from 'vitest';
import { giveInFlightMaps, InFlightMap } from './in-flight-map.ts';

it('gives a value up once', () => {
  const map = new InFlightMap<number, object>();
  const call = { name: 'echo' };
  map.set(1, call);

  expect(map.get(1)).toBe(call);
  expect(map.delete(1)).toBe(call);
  expect(map.delete(1)).toBeUndefined();
  expect(map.get(1)).toBeUndefined();
  expect(map.size).toBe(0);
});

it('skips a value that is removed while its entries are being read', () => {
  const map = new InFlightMap<string, object>();
  for (const key of ['a', 'b', 'c']) map.set(key, { key });

  const seen = [];
  for (const [key] of map.entries()) {
    seen.push(key);
    map.delete('b');
  }

  expect(seen).toEqual(['a', 'c']);
  expect(map.values()).toEqual([{ key: 'a' }, { key: 'c' }]);
});

it('keeps a value while many others come and go', () => {
  const map = new InFlightMap<number, object>();
  for (let key = 0; key < 1000; key++) {
    map.set(key, { key });
    if (key !== 7) map.delete(key);
  }

  expect(map.values()).toEqual([{ key: 7 }]);
});

it('holds the open requests of the SDK, which still ends them when it closes', async () => {
  const about = { name: 'nova', version: '0' };
  const [client, server] = [new Client(about), new Server(about, { capabilities: { tools: {} } })];
  const sizesIn = (protocol: object) =>
    Object.values(protocol).flatMap((field) => (field instanceof InFlightMap ? field.size : []));
  const arrived = Promise.withResolvers<AbortSignal>();
  server.setRequestHandler('tools/call', (_request, { mcpReq }) => {
    arrived.resolve(mcpReq.signal);
    return new Promise(() => {});
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  for (const protocol of [client, server]) giveInFlightMaps(protocol);
  await Promise.all([server.connect(far), client.connect(near)]);

  const outcome = client.callTool({ name: 'slow' }).catch(String);
  const signal = await arrived.promise;
  expect([sizesIn(client), sizesIn(server)]).toEqual([
    [0, 1, 1],
    [1, 0, 0],
  ]);

  await client.close();
  expect(await outcome).toContain('closed');
  expect(signal.aborted).toBe(true);
});
