import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { NovaError } from '../../../shared/errors.ts';
import { parseKeepingDigits } from '../../../shared/json-text.ts';
import type { Environment } from '../../../shared/locations.ts';
import { Locator } from './locator.ts';
import { INVALID_REQUEST, isMessage, PARSE_ERROR, type Message } from './messages.ts';
import { Relay } from './relay.ts';
import { Wire } from './wire.ts';

/** A project's config names a file in Nova's data folder instead, to keep the token out of the project. */
async function readToken({ NOVA_TOKEN, NOVA_TOKEN_FILE }: Environment): Promise<string> {
  const token = NOVA_TOKEN_FILE ? await readFile(NOVA_TOKEN_FILE, 'utf8').catch(() => '') : NOVA_TOKEN;
  if (token && /^[ -~]+$/.test(token.trim())) return token.trim();
  throw new NovaError(
    'unauthorized',
    `The bridge found no token in ${NOVA_TOKEN_FILE || 'NOVA_TOKEN'}. Connect the assistant in Nova's window.`,
  );
}

/** Not `readline`, which also ends a line at U+2028, and JSON may have that inside a string. */
function onLines(input: Readable, handle: (line: string) => void): void {
  let unfinished = '';
  input.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim() !== '') handle(line.trim());
  });
}

function rejection(code: number, message: string): Message {
  return { jsonrpc: '2.0', id: null, error: { code, message } };
}

async function answerLine(relay: Relay, line: string): Promise<Message | Message[] | undefined> {
  const answer = async (value: unknown): Promise<Message | undefined> =>
    isMessage(value) ? relay.handle(value) : rejection(INVALID_REQUEST, 'That is not a JSON-RPC message.');
  let received: unknown;
  try {
    received = parseKeepingDigits(line);
  } catch {
    return rejection(PARSE_ERROR, 'That line is not JSON.');
  }
  if (!Array.isArray(received)) return answer(received);
  const answers = (await Promise.all(received.map(answer))).filter((one) => one !== undefined);
  return answers.length > 0 ? answers : undefined;
}

/** `nova bridge`: MCP on standard input and output, carried to Nova. Ends when the assistant hangs up. */
export async function runBridge(): Promise<void> {
  const { env, stdin, stdout, stderr } = process;
  const wire = new Wire(new Locator(env), await readToken(env));
  const write = (message: unknown): void => void stdout.write(`${JSON.stringify(message)}\n`);
  const relay = new Relay(wire, write, (line) => stderr.write(`${line}\n`));
  stdout.on('error', () => stdin.destroy());
  onLines(stdin, (line) => void answerLine(relay, line).then((answer) => answer && write(answer)));
  await finished(stdin).catch(() => undefined);
  await relay.close();
}
