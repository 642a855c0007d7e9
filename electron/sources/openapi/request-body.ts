import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import type { BodyPlan, FieldPlan } from './plan.ts';
import { asText, isAbsent, joinPairs, toHeaderText, toPairs, type Pair } from './styles.ts';

export interface Payload {
  contentType: string;
  content: string | Uint8Array;
}

interface Field extends FieldPlan {
  value: unknown;
}

/** The bytes of a file argument: text as it is, or `{base64}`. */
function contentOf(file: unknown): string | Buffer<ArrayBuffer> {
  return isJsonObject(file) && typeof file.base64 === 'string'
    ? Buffer.from(file.base64, 'base64')
    : asText(file);
}

function fieldsOf(plan: BodyPlan, body: JsonObject): Field[] {
  return Object.entries(body)
    .filter(([, value]) => !isAbsent(value))
    .map(([name, value]) => ({ ...plan.fields.find((field) => field.name === name), name, value }));
}

/** With no style given, a list repeats its field and an object is written as JSON. */
function formPairs({ name, value, serialization }: Field): Pair[] {
  return toPairs(
    name,
    value,
    serialization ?? { style: isJsonObject(value) ? 'json' : 'form', explode: true },
  );
}

function fileOf(value: unknown, { name, contentType = 'application/octet-stream' }: Field): File {
  const { filename, content_type: type } = isJsonObject(value) ? value : {};
  return new File([contentOf(value)], typeof filename === 'string' ? filename : name, {
    type: typeof type === 'string' ? type : contentType,
  });
}

function partsOf(field: Field): (string | File)[] {
  const { value, serialization, contentType } = field;
  const items = [value].flat().filter((item) => !isAbsent(item));
  if (field.file) return items.map((item) => fileOf(item, field));
  if (serialization && !serialization.explode) return [toHeaderText(value, serialization)];
  // FormData sets a part's content type only if it has a file name, and some servers require that type.
  if (contentType && typeof value === 'object')
    return [new File([asText(value)], 'blob', { type: contentType })];
  return items.map(asText);
}

async function multipart(fields: Field[]): Promise<Payload> {
  const form = new FormData();
  for (const field of fields) for (const part of partsOf(field)) form.append(field.name, part);
  const encoded = new Response(form);
  return { contentType: encoded.headers.get('content-type') ?? '', content: await encoded.bytes() };
}

export async function encodeBody(plan: BodyPlan, body: unknown): Promise<Payload> {
  const { format, contentType } = plan;
  if (format === 'json') return { contentType, content: JSON.stringify(body) };
  if (format === 'raw' || !isJsonObject(body)) {
    const stated =
      isJsonObject(body) && typeof body.content_type === 'string' ? body.content_type : undefined;
    return { contentType: stated ?? contentType, content: contentOf(body) };
  }
  const fields = fieldsOf(plan, body);
  return format === 'form'
    ? { contentType, content: joinPairs(fields.flatMap(formPairs)) }
    : multipart(fields);
}
