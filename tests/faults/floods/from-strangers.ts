// A program without a token, which can only register and start to sign in.
import assert from 'node:assert/strict';
import { answerIn, openSignInPage } from '../../support/browser-sign-in.ts';
import { times, type Flood, type FloodScene } from './scene.ts';

/** Registers a client, and returns a way to start its sign-in. */
async function register({ nova }: FloodScene) {
  const body = JSON.stringify({ redirect_uris: ['http://127.0.0.1:1/callback'] });
  const { client_id } = await (await fetch(`${nova.url}/oauth/register`, { method: 'POST', body })).json();
  const challenge = { code_challenge: 'c'.repeat(43), code_challenge_method: 'S256' };
  const query = new URLSearchParams({ client_id, response_type: 'code', ...challenge });
  return (state = '') => openSignInPage(`${nova.url}/oauth/authorize?${query}&state=${state}`);
}

export const fromStrangers: Record<string, Flood> = {
  async 'a thousand clients that each start to sign in'(scene) {
    const clients = [];
    const pages = [];
    for (let n = 0; n < 1000; n++) {
      clients.push(await register(scene));
      pages.push(await clients[n]!());
    }
    assert.equal((await scene.nova.admin.consents.list({})).data.length, 20);
    assert.equal(answerIn(pages[20]!.response).error, 'temporarily_unavailable');
    assert.match((await clients[799]!()).html, /does not know this assistant/);
    assert.equal((await clients[800]!()).response.status, 302);
  },

  async 'one sign-in that is replaced again and again'(scene) {
    const others = await (await register(scene))();
    const { consents } = scene.nova.admin;
    await consents.deny({ id: (await consents.list({})).data[0]!.id });
    const signIn = await register(scene);
    // Each of these takes three characters in the answer's address.
    const long = '!'.repeat(15_000);
    for (let round = 0; round < 1000; round++)
      await Promise.all(times(12, (n) => signIn(`${round}-${n}${long}`)));
    assert.equal((await consents.list({})).data.length, 1);
    assert.equal((await others.answer()).error, 'access_denied');
  },
};
