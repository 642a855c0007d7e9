// A tool server that says whatever its script says, however long or malformed. It runs in a process of its own:
// `scripted-server.ts <stdio|http|sse> <script file>`. Over HTTP it prints its URL first.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

/** Text, or text with the number of times to repeat it. `$id` is the request's id, and `$n` counts up. */
export type Piece = string | [text: string, times: number];

export interface Output {
  /** One message, line or event. */
  pieces: Piece[];
  times?: number;
  toStderr?: boolean;
  /** From now on, a local server reads no more input. */
  goDeaf?: boolean;
}

/** What to send for each method. A tool's name stands for a call to it. */
export type Script = Record<string, Output[]>;

const [transport, scriptFile] = process.argv.slice(2);
const BLOCK_CHARS = 64 * 1024;
let counter = 0;

function* render(outputs: Output[], id: unknown, [before, after]: [string, string]) {
  let block = '';
  for (const { pieces, times = 1 } of outputs) {
    for (let sent = 0; sent < times; sent++) {
      for (const piece of [before, ...pieces, after]) {
        const [template, repeats] = typeof piece === 'string' ? [piece, 1] : piece;
        const filled = template.replaceAll('"$id"', JSON.stringify(id));
        const counts = filled.includes('$n');
        const step = counts ? 1 : Math.ceil(BLOCK_CHARS / (filled.length || 1));
        for (let left = repeats; left > 0; left -= step) {
          block += counts ? filled.replaceAll('$n', `${counter++}`) : filled.repeat(Math.min(step, left));
          if (block.length < BLOCK_CHARS) continue;
          yield block;
          block = '';
        }
      }
    }
  }
  yield block;
}

function outputsFor({ id, method, params }: any): Output[] | undefined {
  if (id === undefined || method === undefined) return undefined;
  const script: Script = JSON.parse(readFileSync(scriptFile!, 'utf8'));
  const unknown = '{"jsonrpc":"2.0","id":"$id","error":{"code":-32601,"message":"Unknown."}}';
  return script[method === 'tools/call' ? params.name : method] ?? [{ pieces: [unknown] }];
}

const LINE: [string, string] = ['', '\n'];
const EVENT: [string, string] = ['data: ', '\n\n'];
const writing = new WeakMap<Writable, Promise<void>>();

/** On a stream that all answers share, each is written whole before the next. */
function writeInOrder(stream: Writable, blocks: Iterable<string>) {
  const write = async (earlier?: Promise<void>) => {
    await earlier;
    for (const block of blocks) {
      if (stream.destroyed) return;
      await new Promise((written) => stream.write(block, written));
    }
  };
  writing.set(stream, write(writing.get(stream)));
}

function serveStdio() {
  const input = createInterface({ input: process.stdin });
  input.on('line', (line) => {
    const message = JSON.parse(line);
    for (const output of outputsFor(message) ?? []) {
      if (output.goDeaf) {
        input.pause();
        setTimeout(() => {}, 120_000);
      }
      writeInOrder(output.toStderr ? process.stderr : process.stdout, render([output], message.id, LINE));
    }
  });
}

async function serveHttp() {
  const streams: ServerResponse[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET' && transport === 'sse') {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void response.write(`event: endpoint\ndata: /${streams.push(response) - 1}\n\n`);
    }
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const message = JSON.parse(await text(request).catch(() => '{}'));
    const outputs = outputsFor(message);
    if (!outputs || transport === 'sse') {
      if (outputs) writeInOrder(streams[Number(request.url!.slice(1))]!, render(outputs, message.id, EVENT));
      return void response.writeHead(202).end();
    }
    const isStream = outputs.length > 1;
    response.writeHead(200, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
    const blocks = render(outputs, message.id, isStream ? EVENT : LINE);
    await pipeline(Readable.from(blocks), response).catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`);
  process.stdin.on('end', () => process.exit()).resume();
}

if (transport === 'stdio') serveStdio();
else await serveHttp();
