// An assistant that piles up what Nova keeps for it: sessions, streams, subscriptions, parked calls and history.
import assert from 'node:assert/strict';
import { KiB, MiB } from '../../../shared/limits.ts';
import { connectClient } from '../../support/mcp-client.ts';
import { answerOf, messagesOf, rawClient } from '../../support/mcp-scene.ts';
import { assertAnswered, assertRefused, times, type Flood, type FloodScene } from './scene.ts';
import { answer, textAnswer } from './scripts.ts';

const DUMP = 'mcp__loud__dump';

const NOTES = {
  'resources/templates/list': [answer('{"resourceTemplates":[{"name":"any","uriTemplate":"note://{a}"}]}')],
};

/** Opens a client, and returns a way for it to subscribe to the named notes in one batch. */
async function openSubscriber({ nova, token }: FloodScene) {
  const session = await rawClient(nova.url, token).openSession('2025-03-26');
  const request = (name: string, id: number) => ({
    id,
    method: 'resources/subscribe',
    params: { uri: `note://${name}` },
  });
  return async (names: string[]) =>
    (await Array.fromAsync(messagesOf(await session.post(names.map(request))))).flat();
}

export const fromHoarders: Record<string, Flood> = {
  async 'thousands of sessions, which leave those of others as they were'(scene) {
    const { nova, token } = scene;
    await nova.admin.skills.create({ name: 'care', description: 'How to save.', content: 'Carefully.' });
    await scene.addListedServer('http', {}, { requiredSkills: 'care' });
    const other = await connectClient(nova.url, (await nova.addConnection()).token);
    await other.callTool({ name: 'load_skill', arguments: { name: 'care' } });
    for (let n = 0; n < 2100; n++) {
      const session = await rawClient(nova.url, token).openSession();
      await answerOf(session.post({ id: 1, method: 'tools/call', params: { name: DUMP } }));
    }
    assertAnswered(await other.callTool({ name: DUMP }).finally(() => other.close()));
  },

  async 'bridges and listening streams'({ nova, token }) {
    const stop = new AbortController();
    const init = { signal: stop.signal, headers: { authorization: `Bearer ${token}` } };
    const listen = { method: 'subscriptions/listen', params: { notifications: { toolsListChanged: true } } };
    const open: unknown[] = [];
    let bridge: any, first: any;
    for (let n = 0; n <= 256; n++) {
      bridge = await fetch(`${nova.url}/mcp/bridge`, init);
      const messages = messagesOf(await rawClient(nova.url, token).postStateless(listen, init));
      first = (await messages.next()).value;
      open.push(bridge, messages);
    }
    assertRefused((await bridge.json()).error, 'limit_exceeded', /256/);
    assertRefused(first.error.data.error, 'rate_limited', /256/);
    stop.abort();
  },

  async 'subscriptions over many clients'(scene) {
    await scene.addListedServer('stdio', NOTES);
    let answers: any[] = [];
    let accepted = 0;
    for (let client = 0; client <= 20; client++) {
      const subscribe = await openSubscriber(scene);
      answers = await subscribe(times(250, String));
      accepted += answers.filter(({ result }) => result).length;
    }
    assert.equal(accepted, 5000);
    assertRefused(answers[0].error.data.error, 'limit_exceeded', /5000/);
  },

  async 'subscriptions of one client, and to a long address'(scene) {
    await scene.addListedServer('stdio', NOTES);
    const subscribe = await openSubscriber(scene);
    assertRefused((await subscribe(['x'.repeat(8 * KiB)]))[0].error.data.error, 'payload_too_large', /8192/);
    const answers = [];
    for (let batch = 0; batch < 5; batch++)
      answers.push(...(await subscribe(times(250, (n) => `${batch}-${n}`))));
    assert.equal(answers.filter(({ result }) => result).length, 1000);
    assertRefused(answers.at(-1).error.data.error, 'limit_exceeded', /1000/);
  },

  async 'questions that it never comes back to, and roots without end'(scene) {
    const { nova, token } = scene;
    await scene.addListedServer('stdio', {}, { isolation: 'session' });
    const params = { name: DUMP, arguments: { text: 'x'.repeat(8000 * KiB) } };
    const call = { method: 'tools/call', params, capabilities: { roots: {} } };
    const results = [];
    for (let n = 0; n < 40; n++)
      results.push((await answerOf(rawClient(nova.url, token).postStateless(call))).result);
    assert.equal(results[0].resultType, 'input_required');
    assertRefused(JSON.parse(results.at(-1).content[0].text).error, 'rate_limited', /64 MiB/);

    const client = await connectClient(nova.url, token, { capabilities: { roots: {} } });
    client.setRequestHandler('roots/list', () => ({
      roots: times(20_000, () => ({ uri: `file://${nova.disk}` })),
    }));
    assertAnswered(await client.callTool({ name: DUMP }).finally(() => client.close()));
    assert.equal(
      (await nova.admin.activity.list({ operationId: DUMP, outcome: 'ok' })).data[0]!.project,
      null,
    );
  },

  async 'refused calls that fill the log'(scene) {
    const { admin } = scene.nova;
    await admin.settings.update({ detailMegabytes: 5 });
    await scene.addListedServer('http');
    for (let n = 0; n < 20; n++) await scene.call(DUMP, { n });
    const paused = await scene.nova.addConnection({ paused: true });
    const text = 'x'.repeat(8 * KiB);
    for (let sent = 0; sent < 3000; sent += 50)
      await Promise.all(times(50, () => scene.call(DUMP, { text }, paused.token)));
    const { data } = await admin.activity.list({ operationId: DUMP, outcome: 'ok' });
    assert.equal(data.filter((row) => row.arguments !== null).length, 20);
  },

  async 'jobs that fill their store'(scene) {
    const { rewrite } = await scene.addListedServer(
      'http',
      {},
      { asyncTools: ['dump'], resultCapBytes: 64 * MiB },
    );
    const { token } = await scene.nova.addConnection();
    const finish = async (holder: string) => {
      const job = { job_id: (await scene.call(DUMP, {}, holder)).job_id };
      await scene.call('get_job', job, holder);
      return job;
    };
    const others = await finish(token);
    rewrite({ dump: [textAnswer(['x', 20 * MiB])] });
    const first = await finish(scene.token);
    for (let n = 0; n < 13; n++) await finish(scene.token);
    assertRefused(await scene.call('get_job', first), 'job_not_found', /no such job/);
    assertAnswered(await scene.call('get_job', others, token));
  },
};
