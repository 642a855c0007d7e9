import { pipeline } from 'node:stream/promises';
import type { Download, Page } from '../../../shared/contract/route.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { details, table } from '../tables.ts';
import { plain, print, printJson, remark } from '../terminal.ts';

function isPage(answer: JsonObject): answer is JsonObject & Page<JsonObject> {
  return answer.object === 'list';
}

/** A file or a pipe gets the exact text. On a terminal, control characters are escaped. */
async function printExactly(chunks: AsyncIterable<string> | string[]): Promise<void> {
  const forTheReader = async function* (): AsyncIterable<string> {
    for await (const chunk of chunks)
      yield process.stdout.isTTY ? plain(chunk.replaceAll('\r\n', '\n')) : chunk;
  };
  await pipeline(forTheReader, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

function blockText(block: unknown): string {
  const { text, type } = isJsonObject(block) ? block : {};
  return typeof text === 'string' ? text : `[${String(type)}: use --json to get it]`;
}

function printReadably(answer: JsonObject): void {
  if (isPage(answer)) {
    const { data, object: _object, hasMore: _hasMore, nextCursor: _cursor, ...totals } = answer;
    print(table(data));
    if (Object.keys(totals).length > 0) print(`\n${details(totals)}`);
    if (answer.nextCursor) remark(`There is more: add --cursor ${answer.nextCursor}`);
  } else if (answer.deleted === true) {
    print(`Deleted ${String(answer.id)}.`);
  } else if (Array.isArray(answer.content)) {
    print(answer.content.map(blockText).join('\n'));
  } else {
    print(details(answer));
    if ('token' in answer) remark('\nThe token is shown only now.');
    if ('signingSecret' in answer) remark('\nThe signing secret is shown only now.');
  }
}

export async function show(answer: object, json: boolean): Promise<void> {
  const fields = answer as JsonObject;
  const [only, ...others] = Object.values(fields);
  if (fields.isError === true) process.exitCode = 1;
  if ('chunks' in fields) await printExactly((answer as Download).chunks);
  else if (json) printJson(answer);
  else if (typeof only === 'string' && others.length === 0)
    await printExactly([only.replace(/(?<!\n)$/, '\n')]);
  else printReadably(fields);
}
