import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { maskCredentials, maskCredentialsInText } from '../../../shared/calls/credentials-in-calls.ts';
import { excessOf, parseIfJson } from '../../../shared/json-text.ts';
import { isJsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { textOf } from '../results/content.ts';
import type { CallIds } from './call-ids.ts';
import { sightingsInJson } from './json-sightings.ts';
import type { SeenId } from './sighting.ts';
import { jsonAfterWords } from './text-records.ts';
import { partly, sightingsInText } from './text-sightings.ts';

/** A result as JSON values and as plain texts. Text inside a value is never read for records. */
export interface ResultParts {
  values: unknown[];
  texts: string[];
}

function parsed(text: string): unknown {
  if (!/^\s*[[{]/.test(text) || excessOf(text, { depth: limits.jsonDepth, values: limits.answerValues }))
    return undefined;
  return parseIfJson(text);
}

export function partsOf({ content, structuredContent: structured }: CallToolResult): ResultParts {
  const parts: ResultParts = { values: [], texts: [] };
  const forms = content.flatMap((block) => (block.type === 'resource_link' ? [] : (textOf(block) ?? [])));
  for (const text of forms) {
    const value = parsed(text);
    if (value === undefined) parts.texts.push(text);
    else parts.values.push(value);
  }
  // Servers repeat their text as structured content, often as the one member of an object.
  const members = isJsonObject(structured) ? Object.values(structured) : [];
  const isRepeat = [structured, ...(members.length === 1 ? members : [])].some((form) =>
    [...forms, ...parts.values, parts.values].some((other) => isDeepStrictEqual(form, other)),
  );
  if (structured !== undefined && !isRepeat) parts.values.push(structured);
  return { values: parts.values.map((value) => maskCredentials(value)), texts: parts.texts };
}

/** Yields undefined between ids that are far apart, so that the work can be done in slices. */
export function* sightingsIn({ values, texts }: ResultParts, call: CallIds): Generator<SeenId | undefined> {
  const { subject, does, part, isRead } = call;
  const isAsked =
    subject && isRead && does !== 'lists' && part.length === 0 && (values.length || texts.length) === 1;
  const asked: SeenId | undefined = isAsked
    ? { id: subject.id, kind: subject.kind, wasAsked: true }
    : undefined;
  for (const value of values) yield* sightingsInJson(value, call, asked);
  const askedOfText = values.length === 0 ? asked : undefined;
  for (const text of texts) {
    const framed = parsed(jsonAfterWords(text) ?? '');
    if (framed === undefined) yield* sightingsInText(maskCredentialsInText(text), call, askedOfText);
    else yield* partly(sightingsInJson(maskCredentials(framed), call, askedOfText));
  }
}
