import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { pointerTo } from '../../../shared/json-pointer.ts';
import { typeOfFile } from './file-types.ts';
import { joinParts, type Part } from './multipart.ts';
import {
  BINARY_TYPE,
  BODY_ARGUMENT,
  JSON_TYPE,
  USUAL_FILE_FIELD,
  type BodyPlan,
  type FieldPlan,
  type OtherBody,
} from './plan.ts';
import { asText, isAbsent, joinPairs, toPairs, type Pair } from './styles.ts';

export interface Payload {
  contentType: string;
  content: string | Uint8Array;
}

interface Field extends FieldPlan {
  value: unknown;
}

interface FileArgument {
  base64: string;
  filename?: string;
  content_type?: string;
}

const FILE_MEMBERS = new Map([
  ['base64', /^[\w+/=\s-]*$/],
  ['filename', /^/],
  ['content_type', /^[ -~]+$/],
]);

function isFile(value: unknown): value is FileArgument {
  return (
    isJsonObject(value) &&
    'base64' in value &&
    Object.entries(value).every(
      ([key, text]) => typeof text === 'string' && FILE_MEMBERS.get(key)?.test(text),
    )
  );
}

function givenItems(value: unknown): unknown[] {
  return [value].flat().filter((item) => !isAbsent(item));
}

function namedFields(plan: BodyPlan, body: JsonObject): Field[] {
  const planned = new Map(plan.fields.map((field) => [field.name, field]));
  return Object.entries(body)
    .filter(([, value]) => !isAbsent(value))
    .map(([name, value]) => ({ ...planned.get(name), name, value }));
}

function fits(other: OtherBody, body: unknown): boolean {
  if (other.when === 'list') return Array.isArray(body);
  if (other.when === 'text') return typeof body === 'string';
  if (other.when === 'file') return isFile(body);
  return (
    isJsonObject(body) &&
    namedFields(other, body).some(
      ({ name, file, value }) =>
        file && givenItems(value).some((item) => isFile(item) || !other.textFields?.includes(name)),
    )
  );
}

export function planFor(plan: BodyPlan, body: unknown): BodyPlan {
  return plan.others?.find((other) => fits(other, body)) ?? plan;
}

/** Where a file is neither text nor bytes. A schema with several media types lets that pass. */
export function malformedFiles(plan: BodyPlan, body: unknown): string[] {
  const chosen = planFor(plan, body);
  if (chosen.format !== 'multipart' || !isJsonObject(body)) return [];
  return namedFields(chosen, body)
    .filter(
      ({ file, value }) => file && givenItems(value).some((it) => typeof it !== 'string' && !isFile(it)),
    )
    .map(({ name }) => pointerTo(`/${BODY_ARGUMENT}`, name));
}

/** With no style given, a list repeats its field and an object is written as JSON. */
function formPairs({ name, value, serialization }: Field): Pair[] {
  return toPairs(
    name,
    value,
    serialization ?? { style: isJsonObject(value) ? 'json' : 'form', explode: true },
  );
}

function contentOf(file: unknown): string | Buffer {
  return isFile(file) ? Buffer.from(file.base64, 'base64') : asText(file);
}

function statedTypeOf(file: unknown, offered: string[] | undefined): string | undefined {
  return isFile(file) ? (file.content_type ?? typeOfFile(file.filename, offered)) : undefined;
}

function filePart(file: unknown, { name, fileTypes, contentType = BINARY_TYPE }: Field): Part {
  const { filename = name } = isFile(file) ? file : {};
  return {
    name,
    content: contentOf(file),
    filename,
    contentType: statedTypeOf(file, fileTypes) ?? contentType,
  };
}

function partsOf(field: Field): Part[] {
  const { name, value, serialization, contentType } = field;
  const items = givenItems(value);
  if (field.file || (items.length > 0 && items.every(isFile))) return items.map((it) => filePart(it, field));
  if (serialization) {
    return toPairs(name, value, serialization).map(([key, text]) => ({
      name: decodeURIComponent(key),
      content: decodeURIComponent(text),
    }));
  }
  if (contentType && typeof value === 'object') return [{ name, content: asText(value), contentType }];
  return items.map((item) => ({
    name,
    content: asText(item),
    contentType: typeof item === 'object' ? JSON_TYPE : contentType,
  }));
}

/** Files go last, because a server that streams them needs the other fields first. */
function multipart({ contentType }: BodyPlan, fields: Field[]): Payload {
  const isUpload = ({ file, value }: Field): number =>
    Number(file === true || givenItems(value).some(isFile));
  return joinParts(contentType, fields.toSorted((a, b) => isUpload(a) - isUpload(b)).flatMap(partsOf));
}

/** `hasCredential` says that Nova sends one itself. */
export function encodeBody(plan: BodyPlan, body: unknown, hasCredential: boolean): Payload {
  const { format, contentType } = plan;
  if (format === 'json') return { contentType, content: JSON.stringify(body) };
  const statedType = statedTypeOf(body, plan.fileTypes);
  const isEncoded = format === 'form' ? !isJsonObject(body) : statedType?.startsWith('multipart/');
  if (format === 'raw' || isEncoded)
    return { contentType: statedType ?? contentType, content: contentOf(body) };
  const fields: Field[] =
    isJsonObject(body) && (format === 'form' || !isFile(body))
      ? namedFields(plan, body)
      : [{ name: USUAL_FILE_FIELD, file: true, value: body }];
  const sent = fields.filter(({ credential }) => !credential || !hasCredential);
  return format === 'form'
    ? { contentType, content: joinPairs(sent.flatMap(formPairs)) }
    : multipart(plan, sent);
}
