import type { JsonObject } from '../../../shared/json.ts';
import { objectIn, type ApiDocument } from './document.ts';
import { correctedForm, fieldsOf, variantsOf, withBytesAsFiles, withOptionalCredential } from './forms.ts';
import {
  BINARY_TYPE,
  FORM_TYPE,
  isJsonMediaType,
  JSON_TYPE,
  MULTIPART_TYPE,
  USUAL_FILE_FIELD,
  type BodyPlan,
} from './plan.ts';
import { isBinary, MERGE_PATCH } from './schema-keywords.ts';

/** One of the media types in which an operation takes its body. */
export interface BodyOffer {
  /** `any` is the wildcard, which names no type. */
  kind: 'json' | 'patch' | 'form' | 'multipart' | 'any' | 'text' | 'bytes';
  plan: BodyPlan;
  /** Not yet converted. */
  schema: JsonObject;
  /** The JSON types that the document's schema names. */
  types: unknown[];
  description?: unknown;
  /** Nova made up its content type, for a media type with a `*`. */
  isGuessed: boolean;
}

const FILE = { type: 'string', format: 'binary' };
const UNNAMED_FILES = {
  anyOf: [
    { ...FILE, description: 'Sent as the field "file".' },
    { type: 'array', items: FILE },
    { type: 'object', description: 'Fields by name, each a text or a file.' },
  ],
};

function kindOf(mediaType: string, declared: JsonObject, types: unknown[]): BodyOffer['kind'] {
  const type = mediaType.toLowerCase();
  const hasFields = types.includes('object') || 'properties' in declared;
  if (type.startsWith(MULTIPART_TYPE) || (type.startsWith('multipart/') && hasFields)) return 'multipart';
  if (isBinary(declared)) return 'bytes';
  if (type.startsWith('application/json-patch+json')) return 'patch';
  if (isJsonMediaType(type)) return 'json';
  if (type.startsWith(FORM_TYPE)) return 'form';
  if (type === '*/*') return types.length > 0 && types.every((it) => it === 'string') ? 'text' : 'any';
  return /^text\/|xml|yaml|json|graphql/.test(type) ? 'text' : 'bytes';
}

function concreteType(mediaType: string, kind: BodyOffer['kind']): string {
  if (!mediaType.includes('*')) return mediaType;
  if (kind === 'multipart') return MULTIPART_TYPE;
  if (kind === 'text') return 'text/plain';
  return kind === 'bytes' ? BINARY_TYPE : JSON_TYPE;
}

/** A form that has files can also be sent as multipart, which is the only way to send them. */
function formOffers(document: ApiDocument, offer: BodyOffer, encoding: unknown): BodyOffer[] {
  const { kind, plan, types } = offer;
  const namesNoField = types.length > 0 && types.every((type) => type !== 'object' && type !== 'null');
  if (kind === 'multipart' && (namesNoField || isBinary(document.resolve(offer.schema)))) {
    const fields = [{ name: USUAL_FILE_FIELD, file: true }];
    return [
      { ...offer, kind: 'bytes', plan: { ...plan, format: 'multipart', fields }, schema: UNNAMED_FILES },
    ];
  }
  const schema = correctedForm(document, offer.schema);
  const fields = fieldsOf(document, schema, encoding);
  const multipart: BodyOffer = {
    ...offer,
    kind: 'multipart',
    schema: withBytesAsFiles(document, schema),
    plan: { ...plan, format: 'multipart', fields },
  };
  if (kind === 'multipart') return [multipart];
  const form: BodyOffer = { ...offer, schema, plan: { ...plan, format: 'form', fields } };
  const forFiles = { ...multipart, plan: { ...multipart.plan, contentType: MULTIPART_TYPE } };
  return schema !== offer.schema && fields.some(({ file }) => file) ? [form, forFiles] : [form];
}

export function offersOf(document: ApiDocument, mediaType: string, written: unknown): BodyOffer[] {
  const media = document.resolve(written);
  const schema = objectIn(media.schema);
  const types = variantsOf(document, schema).flatMap(
    ({ type, properties }) => type ?? (properties ? 'object' : []),
  );
  const kind = kindOf(mediaType, document.resolve(schema), types);
  const contentType = concreteType(mediaType, kind);
  const offer: BodyOffer = {
    kind,
    plan: { format: 'json', contentType, fields: [] },
    schema,
    types,
    description: schema.description,
    isGuessed: contentType !== mediaType,
  };
  if (kind === 'form' || kind === 'multipart') return formOffers(document, offer, media.encoding);
  if (/merge-patch/i.test(mediaType) && kind === 'json')
    return [{ ...offer, schema: { ...schema, [MERGE_PATCH]: true } }];
  if (kind !== 'text' && kind !== 'bytes')
    return [{ ...offer, schema: withOptionalCredential(document, schema) }];
  const raw = kind === 'text' ? { type: 'string' } : FILE;
  return [{ ...offer, plan: { ...offer.plan, format: 'raw' }, schema: raw }];
}
