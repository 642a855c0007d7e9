import { expect, onTestFinished } from 'vitest';
import { startApiServer } from '../support/api-server.ts';
import { gateScene } from '../support/gate-scene.ts';

export const READ = 'mcp__billing__list_invoices';
export const SEND = 'mcp__billing__send_invoice';

/** A Nova with no DNS, whose every address is one of this test's own servers. */
export async function junkScene() {
  const scene = await gateScene({ connection: { callsPerMinute: null }, source: { resultCapBytes: 1024 } });
  const { nova } = scene;
  const elsewhere = await startApiServer();
  onTestFinished(() => elsewhere.close());
  await nova.restart({ registryUrl: elsewhere.url });
  const faults: string[] = [];
  const statuses = new Set<number>();

  async function judge(what: unknown, answer: Promise<Response>) {
    const response = await answer;
    const body = await response.text();
    statuses.add(response.status);
    const trace = nova.logged.splice(0).join('\n');
    if (response.status === 500 || /"internal_error"|"code":-32603/.test(body) || trace) {
      faults.push(
        `${JSON.stringify(what).replaceAll(/x{99,}/g, 'x…')} -> ${response.status} ${body.slice(0, 200)} ${trace.slice(0, 400)}`,
      );
    }
  }

  function send(method: string, path: string, bearer: string, body?: BodyInit) {
    const headers = { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' };
    return judge(
      [method, path, String(body).slice(0, 900)],
      fetch(nova.url + path, { method, headers, body, redirect: 'manual' }),
    );
  }

  async function expectUnharmed(...statusesSeen: number[]) {
    expect([...faults, ...nova.logged]).toEqual([]);
    expect([...statuses]).toEqual(expect.arrayContaining(statusesSeen));
    expect(Object.keys(Object.prototype)).toEqual([]);
    // Whatever was accepted must also be readable by the next start.
    await nova.restart();
    await nova.nova.asPerson('settings.overview', {});
    expect(nova.logged).toEqual([]);
  }

  return { ...scene, elsewhere, judge, send, expectUnharmed };
}

export type Scene = Awaited<ReturnType<typeof junkScene>>;
