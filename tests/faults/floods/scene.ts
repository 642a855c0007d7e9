import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { MiB } from '../../../shared/limits.ts';
import { startApiServer, type ApiServer } from '../../support/api-server.ts';
import { ServedNova } from '../served-nova.ts';
import type { BystanderReport } from './bystander.ts';
import type { Script } from './scripted-server.ts';
import { soundScript } from './scripts.ts';

export const TRANSPORTS = ['stdio', 'http', 'sse'] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** Past this, V8 ends the process. Buffers lie outside the heap, so the whole process has a bound too. */
const HEAP_MEGABYTES = 512;
const PROCESS_BYTES = 1024 * MiB;
const SERVER = fileURLToPath(new URL('scripted-server.ts', import.meta.url));

/** What one peer does to Nova. It asserts what that peer gets back. */
export type Flood = (scene: FloodScene) => Promise<unknown>;

/** `nova serve` under a memory cap, with one assistant that floods, and a second that keeps calling a sound server. */
export class FloodScene {
  readonly nova = new ServedNova();
  token = '';
  readonly #servers: ChildProcess[] = [];
  readonly #apis: ApiServer[] = [];
  #bystander: Worker | undefined;

  async open() {
    const { nova } = this;
    await nova.start({ nodeFlags: [`--max-old-space-size=${HEAP_MEGABYTES}`] });
    await this.addListedServer('stdio', {}, { name: 'calm' });
    this.token = (await nova.addConnection({ jobAfterMs: 240_000 })).token;
    const { token } = await nova.addConnection({ name: 'Bystander' });
    const workerData = { url: nova.url, token };
    this.#bystander = new Worker(new URL('bystander.ts', import.meta.url), { workerData });
    await once(this.#bystander, 'message');
  }

  /** Asserts that Nova stayed within its memory, and answered every call of the second assistant. */
  async assertUnharmed() {
    const bystander = this.#bystander!;
    bystander.postMessage('stop', []);
    const [{ answered, failures, longestWaitMs }] = (await once(bystander, 'message')) as [BystanderReport];
    const peakBytes = this.nova.peakBytes() ?? 0;
    assert.deepEqual(failures, []);
    assert.equal(this.nova.surprises(), '');
    assert.ok(peakBytes < PROCESS_BYTES, `Nova took ${Math.round(peakBytes / MiB)} MiB.`);
    return { answered, longestWaitMs, peakBytes };
  }

  /** Registers a scripted server. `rewrite` changes what it says from then on. */
  async addServer(transport: Transport, script: Script = {}, fields: object = {}) {
    const { name = 'loud' } = fields as { name?: string };
    const file = join(this.nova.home, `${name}.json`);
    const rewrite = (next: Script) => {
      writeFileSync(`${file}.new`, JSON.stringify({ ...soundScript, ...next }));
      renameSync(`${file}.new`, file);
    };
    rewrite(script);
    const args = [SERVER, transport, file];
    const place = transport === 'stdio' ? { command: process.execPath, args } : await this.#listen(args);
    const { toolServers } = this.nova.admin;
    const { id } = await toolServers.register({ name, transport, ...place, ...fields });
    return { id, rewrite, test: () => toolServers.test({ id }) };
  }

  /** The same, once its tools are listed. */
  async addListedServer(...args: Parameters<FloodScene['addServer']>) {
    const server = await this.addServer(...args);
    await server.test();
    return server;
  }

  /** A plain HTTP server, which ends with the scene. */
  async startApiServer() {
    const api = await startApiServer();
    this.#apis.push(api);
    return api;
  }

  /** A REST call's result, or its error. */
  call(id: string, args = {}, token = this.token): Promise<any> {
    return this.nova
      .clientFor(token)
      .operations.call({ id, arguments: args })
      .catch((error: unknown) => error);
  }

  async close() {
    await this.#bystander?.terminate();
    for (const server of this.#servers) server.kill();
    await Promise.all([this.nova.close(), ...this.#apis.map((api) => api.close())]);
  }

  async #listen(args: string[]) {
    const server = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    this.#servers.push(server);
    const [url] = await once(server.stdout, 'data');
    return { url: String(url).trim(), allowPrivateNetwork: true };
  }
}

export async function withstand(flood: Flood) {
  const scene = new FloodScene();
  try {
    await scene.open();
    await flood(scene);
    return await scene.assertUnharmed();
  } finally {
    await scene.close();
  }
}

export function assertRefused(outcome: any, code: string, words: RegExp) {
  assert.equal(outcome?.code, code, `Got ${outcome?.message ?? JSON.stringify(outcome)?.slice(0, 300)}`);
  assert.match(outcome.message, words);
}

export function assertAnswered(outcome: any, words = /done/) {
  assert.match(outcome?.content?.[0]?.text ?? String(outcome), words);
}

export function times<Value>(count: number, make: (index: number) => Value): Value[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
