import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { invalidField, messageOf, NovaError } from '../../shared/errors.ts';
import { decodeText, parseJsonOrYaml } from '../../shared/json-or-yaml.ts';
import { limits, MiB } from '../../shared/limits.ts';
import { remark } from './terminal.ts';

const STANDARD_INPUT = '-';

export function inputName(file: string): string {
  return file === STANDARD_INPUT ? 'standard input' : file;
}

async function readBytes(file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === STANDARD_INPUT ? process.stdin : createReadStream(file)) {
    size += (chunk as Buffer).length;
    if (size > limits.documentBytes) throw new Error(`it is larger than ${limits.documentBytes / MiB} MiB`);
    chunks.push(chunk as Buffer);
  }
  return Buffer.concat(chunks);
}

export async function readText(file: string): Promise<string> {
  const bytes = await readBytes(file).catch((error: unknown) => {
    throw invalidField(inputName(file), `cannot be read (${messageOf(error)}).`);
  });
  return decodeText(bytes, inputName(file));
}

export async function readData(file: string): Promise<unknown> {
  return parseJsonOrYaml(await readText(file), inputName(file));
}

async function promptHidden(): Promise<string> {
  remark('Type or paste the value, then press Enter. It is not shown.');
  const reader = createInterface({ input: process.stdin, terminal: true });
  for await (const line of reader) {
    reader.close();
    return line;
  }
  return '';
}

/** A secret is never taken as an argument, because other programs and the shell's history can read those. */
export async function readSecretValue(): Promise<string> {
  const value = process.stdin.isTTY
    ? await promptHidden()
    : (await readText(STANDARD_INPUT)).replace(/\r?\n$/, '');
  if (value) return value;
  throw new NovaError(
    'invalid_request_error',
    "No value was given. Send the secret's value on standard input.",
  );
}
