// What Nova tells an assistant beside a source's answer. It stands outside the envelope, as Nova's own word.
import { isDeepStrictEqual } from 'node:util';
import { maskCredentials } from '../../../shared/calls/credentials-in-calls.ts';
import { NovaError } from '../../../shared/errors.ts';
import { fitJson } from '../../../shared/fit-json.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { pointerTo } from '../../../shared/json-pointer.ts';
import { KiB } from '../../../shared/limits.ts';
import type { SourceRecord } from '../../sources/types.ts';

/** Goes with the first answer from a server's new process. */
export function restartNote({ name }: SourceRecord): string {
  return `Note from Nova: ${name} runs in a new process after a restart, so any state from your earlier calls to it is gone, such as open pages or a chosen folder. Set that up again if you need it.`;
}

/** Goes with the result of a call or plan that Nova ran for the person. */
export function ranEarlierNote(startedAt: string, result = 'This is that result.'): string {
  return `Note from Nova: the person approved this while you were not waiting, and Nova ran it at ${startedAt}. ${result} Nothing was sent again.`;
}

function* differences(asked: unknown, approved: unknown, argument: string): Generator<JsonObject> {
  const areLists = Array.isArray(asked) && Array.isArray(approved) && asked.length === approved.length;
  if (areLists || (isJsonObject(asked) && isJsonObject(approved))) {
    const [one, other] = [new Map(Object.entries(asked)), new Map(Object.entries(approved))];
    for (const key of new Set([...one.keys(), ...other.keys()]))
      yield* differences(one.get(key), other.get(key), pointerTo(argument, key));
  } else if (!isDeepStrictEqual(asked, approved))
    yield {
      argument,
      you_gave: asked,
      ...(approved === undefined ? { removed: true } : { changed_to: approved }),
    };
}

/** A password that the person has typed is not for the assistant. */
function withoutCredential(change: JsonObject): JsonObject {
  return {
    ...change,
    changed_to: maskCredentials(change.changed_to, String(change.argument).split('/').at(-1)),
  };
}

/** Both sets of arguments must be masked. */
export function correctionNote(asked: JsonObject, approved: JsonObject): string {
  const changes = JSON.stringify(
    fitJson([...differences(asked, approved, '')].map(withoutCredential), 4 * KiB),
  );
  return `Note from Nova: the person changed the arguments before approving, so this is about the changed call. Do not repeat your own. The changes: ${changes}`;
}

export function withNotes(error: unknown, notes: string[]): unknown {
  if (!(error instanceof NovaError) || notes.length === 0) return error;
  const { code, message, detail, cause } = error;
  return new NovaError(code, [message, ...notes].join(' '), detail, { cause });
}
