import { readFile, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { NovaError } from '../../../shared/errors.ts';
import { parseKeepingDigits } from '../../../shared/json-text.ts';
import type { Environment } from '../../../shared/locations.ts';
import { asProject } from '../../../shared/project-paths.ts';
import { findDataDir, ownDataFolders } from '../data-files.ts';
import { Locator } from './locator.ts';
import { INVALID_REQUEST, isMessage, PARSE_ERROR, type BridgeMessage } from './messages.ts';
import { Forwarder } from './forwarder.ts';
import { NovaHttp } from './nova-http.ts';

/** The file is in the data folder, which may have moved since the assistant read its config. */
function readTokenFile(file: string, env: Environment): Promise<string> {
  const named = env.NOVA_DATA_DIR;
  const moved = named ? join(findDataDir(ownDataFolders(env), named), relative(named, file)) : file;
  return readFile(file, 'utf8')
    .catch(() => readFile(moved, 'utf8'))
    .catch(() => '');
}

/** A project's config sets NOVA_TOKEN_FILE, which keeps the token itself out of the project. */
async function readToken(env: Environment): Promise<string> {
  const { NOVA_TOKEN, NOVA_TOKEN_FILE } = env;
  const token = NOVA_TOKEN_FILE ? await readTokenFile(NOVA_TOKEN_FILE, env) : NOVA_TOKEN;
  if (token && /^[ -~]+$/.test(token.trim())) return token.trim();
  throw new NovaError(
    'unauthorized',
    `The bridge found no token in ${NOVA_TOKEN_FILE || 'NOVA_TOKEN'}. Connect the assistant in Nova's window.`,
  );
}

/** Assistants start their servers in the folder that they work in. */
async function findProject(): Promise<string | null> {
  const [folder, home] = await Promise.all([realpath('.'), realpath(homedir()).catch(() => homedir())]);
  return asProject(folder, home);
}

/** Avoids `readline`, which also ends a line at U+2028, a character that JSON strings may contain. */
function onLines(input: Readable, handle: (line: string) => void): void {
  let unfinished = '';
  input.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim() !== '') handle(line.trim());
  });
}

function rejection(code: number, message: string): BridgeMessage {
  return { jsonrpc: '2.0', id: null, error: { code, message } };
}

async function answerLine(
  forwarder: Forwarder,
  line: string,
): Promise<BridgeMessage | BridgeMessage[] | undefined> {
  const answer = async (value: unknown): Promise<BridgeMessage | undefined> =>
    isMessage(value)
      ? forwarder.handle(value)
      : rejection(INVALID_REQUEST, 'That is not a JSON-RPC message.');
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

/** `nova bridge`: forwards MCP between standard input and output and Nova, until the input closes. */
export async function runBridge(): Promise<void> {
  const { env, stdin, stdout, stderr } = process;
  const http = new NovaHttp(new Locator(env), await readToken(env), await findProject());
  const write = (message: unknown): void => void stdout.write(`${JSON.stringify(message)}\n`);
  const forwarder = new Forwarder(http, write, (line) => stderr.write(`${line}\n`));
  stdout.on('error', () => stdin.destroy());
  onLines(stdin, (line) => void answerLine(forwarder, line).then((answer) => answer && write(answer)));
  await finished(stdin).catch(() => undefined);
  await forwarder.close();
}
