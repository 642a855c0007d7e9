// An id that a step takes from an earlier step's result. It is only ever an id, so that a server cannot choose a
// recipient, a path or an amount after the person's yes.
import type { CallToolResult } from '@modelcontextprotocol/server';
import { asStepReference, mapReferences, type StepReference } from '../../../shared/calls/step-references.ts';
import { NovaError } from '../../../shared/errors.ts';
import { mapStrings, type JsonObject } from '../../../shared/json.ts';
import { pointerKeys, valueAt } from '../../../shared/json-pointer.ts';
import { shorten } from '../../../shared/text.ts';
import type { Operation } from '../catalogue/operation.ts';
import { isPathName } from '../files/named-paths.ts';
import { areSameKind, idNameOf, nounIn } from '../records/nouns.ts';
import { wordingOf } from '../records/operation-wording.ts';
import { partsOf } from '../records/result-sightings.ts';

const ID = /^[\w#:-]{1,128}$/;
const AS_TEXT = /^\s*\{\s*"(\$step|pointer)"[^{}]{1,600}\}\s*$/;
/** These end like an id, and say whom or what an amount reaches. */
const NOT_A_RECORD = /phone|mobile|fax|iban|routing|card|zip|postal|currency|discount|coupon/;

function badReference(argument: string, message: string): NovaError {
  return new NovaError('invalid_arguments', `The argument ${shorten(argument, 200)} ${message}.`, {
    problems: [{ path: argument, message }],
  });
}

/** Where the schema wants text, models often send a reference as its JSON. */
export function withReferencesParsed(args: JsonObject): JsonObject {
  const parse = (text: string): string => {
    try {
      return AS_TEXT.test(text) ? ((asStepReference(JSON.parse(text)) as never) ?? text) : text;
    } catch {
      return text;
    }
  };
  return mapStrings(args, parse);
}

function takesId(argument: string, operation: Operation, source: Operation): boolean {
  const name = pointerKeys(argument)?.findLast((key) => !/^\d+$/.test(key)) ?? '';
  if (isPathName(operation.name, name) || NOT_A_RECORD.test(name.toLowerCase())) return false;
  if (idNameOf(name) || name === 'parent' || operation.pathParams.includes(argument.slice(1))) return true;
  // Some APIs call the id of a customer just `customer`.
  const { kind } = wordingOf(source);
  return kind !== '' && areSameKind(kind, nounIn(name)) && !/mail|amount|price|url/i.test(name);
}

/** Throws unless each reference is well-formed, stands for an id, and names an earlier write. */
export function checkReferences(args: JsonObject, operation: Operation, earlier: Operation[]): void {
  mapReferences(args, (value, argument) => {
    const reference = asStepReference(value);
    if (!reference) throw badReference(argument, 'must have just this form: {"$step": 1, "pointer": "/id"}');
    const source = earlier[reference.$step - 1];
    if (!source) throw badReference(argument, 'must refer to an earlier step, counted from 1');
    if (source.readOnly)
      throw badReference(
        argument,
        'refers to a read. Make that read before the plan, and give the value itself',
      );
    if (!takesId(argument, operation, source))
      throw badReference(
        argument,
        'is not an id, so it cannot come from an earlier step. Give the value itself',
      );
    return value;
  });
}

export function idFrom(
  result: CallToolResult,
  { $step, pointer }: StepReference,
  argument: string,
): string | number {
  const keys = pointerKeys(pointer) ?? [];
  const { values, texts } = partsOf(result);
  const value = [result.structuredContent, ...values, ...texts.map((text) => text.trim())]
    .map((root) => valueAt(root, keys))
    .find((found) => found !== undefined);
  // A number too long to hold exactly is kept as its digits.
  const id = JSON.isRawJSON(value) ? JSON.stringify(value) : value;
  if (typeof id === 'number' || (typeof id === 'string' && ID.test(id))) return id;
  const problem = id === undefined ? 'has nothing there' : 'has something there that is not an id';
  throw badReference(
    argument,
    `was to come from ${pointer} in the result of step ${$step}, which ${problem}`,
  );
}
