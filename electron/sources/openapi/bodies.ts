import type { JsonObject } from '../../../shared/json.ts';
import { listIn, objectIn, textIn, textsIn, type ApiDocument } from './document.ts';
import { schemaOf, serializationOf } from './parameters.ts';
import { isJsonMediaType, type BodyPlan, type FieldPlan } from './plan.ts';
import { isBinary } from './schema-keywords.ts';

export interface Body {
  plan: BodyPlan;
  required: boolean;
  /** As written in the document, not yet converted. */
  schema: JsonObject;
}

const JSON_TYPE = 'application/json';
const FORM_TYPE = 'application/x-www-form-urlencoded';
const MULTIPART_TYPE = 'multipart/form-data';
const BY_PREFERENCE: BodyPlan['format'][] = ['json', 'form', 'multipart', 'raw'];

function formatOf(mediaType: string): BodyPlan['format'] {
  const type = mediaType.toLowerCase();
  if (isJsonMediaType(type) || type === '*/*') return 'json';
  if (type.startsWith(FORM_TYPE)) return 'form';
  return type.startsWith(MULTIPART_TYPE) ? 'multipart' : 'raw';
}

/** Picks a media type. The choice does not depend on the order in the document. */
function preferred(mediaTypes: string[]): string | undefined {
  const rank = (type: string): number => (type === JSON_TYPE ? -1 : BY_PREFERENCE.indexOf(formatOf(type)));
  return mediaTypes.toSorted().toSorted((a, b) => rank(a) - rank(b))[0];
}

/** Lists a schema and all the schemas that it combines. */
function variantsOf(document: ApiDocument, schema: unknown): JsonObject[] {
  const sources = [schema];
  const followed = new Set<unknown>();
  const variants: JsonObject[] = [];
  for (const source of sources) {
    const key = objectIn(source).$ref ?? source;
    if (followed.has(key)) continue;
    followed.add(key);
    const variant = document.resolve(source);
    variants.push(variant);
    sources.push(...[variant.allOf, variant.anyOf, variant.oneOf].flatMap(listIn));
  }
  return variants;
}

function holdsFiles(document: ApiDocument, schema: unknown): boolean {
  return variantsOf(document, schema).some(
    (variant) => isBinary(variant) || isBinary(document.resolve(variant.items)),
  );
}

function fieldsOf(document: ApiDocument, media: JsonObject): FieldPlan[] {
  const files = variantsOf(document, media.schema)
    .flatMap((variant) => Object.entries(objectIn(variant.properties)))
    .filter(([, property]) => holdsFiles(document, property))
    .map(([name]) => name);
  const encodings = new Map(Object.entries(objectIn(media.encoding)));
  return [...new Set([...files, ...encodings.keys()])].toSorted().map((name) => {
    const encoding = objectIn(encodings.get(name));
    const styled = document.swagger ? encodings.has(name) : 'style' in encoding || 'explode' in encoding;
    const contentType = textIn(encoding.contentType);
    return {
      name,
      ...(styled && { serialization: serializationOf(encoding, 'form', document.swagger) }),
      ...(/^[^,*]+$/.test(contentType) && { contentType }),
      ...(files.includes(name) && { file: true }),
    };
  });
}

function rawBody(mediaType: string, binary: boolean, description: string): Omit<Body, 'required'> {
  const contentType = mediaType.includes('*') ? 'application/octet-stream' : mediaType;
  const isText = !binary && /^text\/|xml|yaml|json|graphql/.test(contentType);
  return {
    plan: { format: 'raw', contentType, fields: [] },
    schema: {
      type: 'string',
      description: `${description} Sent as ${contentType}.`.trim(),
      ...(!isText && { format: 'binary' }),
    },
  };
}

function fromRequestBody(document: ApiDocument, requestBody: JsonObject): Body | undefined {
  const content = objectIn(requestBody.content);
  const mediaType = preferred(Object.keys(content));
  if (mediaType === undefined) return undefined;
  const media = objectIn(content[mediaType]);
  const schema = objectIn(media.schema);
  const description = textIn(requestBody.description ?? schema.description);
  const required = requestBody.required === true;
  const format = formatOf(mediaType);
  const binary = isBinary(document.resolve(schema));
  if (format === 'raw' || binary) return { ...rawBody(mediaType, binary, description), required };
  return {
    plan: {
      format,
      contentType: mediaType.includes('*') ? JSON_TYPE : mediaType,
      fields: format === 'json' ? [] : fieldsOf(document, media),
    },
    required,
    schema: { ...schema, description },
  };
}

/** Swagger's `body` and `formData` parameters, as the `requestBody` that OpenAPI 3 would have. */
function swaggerRequestBody(declared: JsonObject[], consumes: string[]): JsonObject {
  const payload = declared.find((parameter) => parameter.in === 'body');
  if (payload) {
    return { ...payload, content: { [preferred(consumes) ?? JSON_TYPE]: { schema: payload.schema } } };
  }
  const fields = declared.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return {};
  const multipart = fields.some(isBinary) || formatOf(preferred(consumes) ?? '') === 'multipart';
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const properties = Object.fromEntries(fields.map((field) => [textIn(field.name), schemaOf(field)]));
  const lists = fields.filter(({ type }) => type === 'array');
  const media = {
    schema: { type: 'object', properties, required },
    encoding: Object.fromEntries(lists.map((field) => [textIn(field.name), field])),
  };
  return { required: required.length > 0, content: { [multipart ? MULTIPART_TYPE : FORM_TYPE]: media } };
}

export function readBody(
  document: ApiDocument,
  operation: JsonObject,
  declared: JsonObject[],
): Body | undefined {
  const requestBody = document.swagger
    ? swaggerRequestBody(declared, textsIn(operation.consumes ?? document.root.consumes))
    : document.resolve(operation.requestBody);
  return fromRequestBody(document, requestBody);
}

/** Asks for JSON where the operation offers it. */
export function acceptOf(document: ApiDocument, operation: JsonObject): string | undefined {
  const offered = document.swagger
    ? textsIn(operation.produces ?? document.root.produces)
    : Object.entries(objectIn(operation.responses))
        .filter(([status]) => status.startsWith('2') || status === 'default')
        .flatMap(([, response]) => Object.keys(objectIn(document.resolveIfPossible(response).content)));
  const json = preferred(offered.filter((type) => isJsonMediaType(type) && /^[ -~]+$/.test(type)));
  return json && `${json}, */*;q=0.8`;
}
