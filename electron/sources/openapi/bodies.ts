import type { JsonObject } from '../../../shared/json.ts';
import { chooseBody, type BodyChoice } from './body-choice.ts';
import { objectIn, textIn, textsIn, UnusableOperation, type ApiDocument } from './document.ts';
import { holdsFiles, propertiesOf } from './forms.ts';
import { offersOf, type BodyOffer } from './offers.ts';
import { schemaOf } from './parameters.ts';
import {
  FORM_TYPE,
  isJsonMediaType,
  JSON_TYPE,
  MULTIPART_TYPE,
  type BodyPlan,
  type BodyShape,
} from './plan.ts';
import { isBinary } from './schema-keywords.ts';

export interface Body {
  plan: BodyPlan;
  required: boolean;
  /** As written in the document, not yet converted. */
  schema: JsonObject;
}

/** With no wildcard and no parameters. */
const BARE_TYPE = /^[\w.+-]+\/[\w.+-]+$/;
const SHAPE_WORDS: Record<BodyShape, string> = {
  list: 'A list',
  text: 'Text',
  file: 'A file',
  'fields with a file': 'An object with a file',
};

/** Swagger's `body` and `formData` parameters, as the `requestBody` that OpenAPI 3 would have. */
function swaggerRequestBody(declared: JsonObject[], consumes: string[]): JsonObject {
  const payload = declared.find((parameter) => parameter.in === 'body');
  if (payload) {
    const types = consumes.length > 0 ? consumes : [JSON_TYPE];
    return {
      ...payload,
      content: Object.fromEntries(types.map((type) => [type, { schema: payload.schema }])),
    };
  }
  const fields = declared.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return {};
  const takes = (wanted: string): boolean => consumes.some((type) => type.toLowerCase().startsWith(wanted));
  const multipart = fields.some(isBinary) || (takes(MULTIPART_TYPE) && !takes(FORM_TYPE));
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const properties = Object.fromEntries(fields.map((field) => [textIn(field.name), schemaOf(field)]));
  const lists = fields.filter(({ type }) => type === 'array');
  const media = {
    schema: { type: 'object', properties, required },
    encoding: Object.fromEntries(lists.map((field) => [textIn(field.name), field])),
  };
  return { required: required.length > 0, content: { [multipart ? MULTIPART_TYPE : FORM_TYPE]: media } };
}

/** A media type that cannot be read is passed over, as long as there is JSON or a form to use. */
function readOffers(document: ApiDocument, content: [string, unknown][]): BodyOffer[] {
  const failures: UnusableOperation[] = [];
  const offers = content.flatMap(([mediaType, media]) => {
    try {
      return offersOf(document, mediaType, media);
    } catch (error) {
      if (!(error instanceof UnusableOperation)) throw error;
      failures.push(error);
      return [];
    }
  });
  if (failures[0] && !offers.some(({ kind }) => kind === 'json' || kind === 'form')) throw failures[0];
  return offers;
}

/** A `Content-Type` parameter with one value says what the bytes are, more exactly than the body does. */
function withStatedType(offer: BodyOffer, declared: JsonObject[]): BodyOffer {
  const header = declared.find((it) => it.in === 'header' && /^content-type$/i.test(textIn(it.name)));
  const [only = '', another] = header ? textsIn(schemaOf(header).enum) : [];
  const applies = offer.kind === 'bytes' && !another && BARE_TYPE.test(only);
  return applies ? { ...offer, plan: { ...offer.plan, contentType: only, fileTypes: undefined } } : offer;
}

function withFileTypes(offer: BodyOffer, content: [string, unknown][]): BodyOffer {
  const fileTypes = content.map(([mediaType]) => mediaType).toSorted();
  const hasChoice =
    offer.kind === 'bytes' && offer.plan.format === 'raw' && (offer.isGuessed || fileTypes.length > 1);
  return hasChoice ? { ...offer, plan: { ...offer.plan, fileTypes } } : offer;
}

function planOf(document: ApiDocument, { usual, others }: BodyChoice): BodyPlan {
  if (others.length === 0) return usual.plan;
  const textFields = propertiesOf(document, usual.schema)
    .filter(([, field]) => !holdsFiles(document, field))
    .map(([name]) => name);
  const planned = others.map(({ plan, when }) => {
    const shared = plan.fields.map(({ name }) => name).filter((name) => textFields.includes(name));
    return { ...plan, when, ...(shared.length > 0 && { textFields: shared }) };
  });
  return { ...usual.plan, others: planned };
}

function schemaFor({ usual, others }: BodyChoice, about: string): JsonObject {
  const sentences = others.map(({ when, plan }) => `${SHAPE_WORDS[when]} is sent as ${plan.contentType}.`);
  if (usual.plan.format === 'raw' || others.length > 0)
    sentences.push(`${others.length > 0 ? 'Anything else is sent' : 'Sent'} as ${usual.plan.contentType}.`);
  if (others.length > 0 && usual.plan.contentType.includes('/merge-patch'))
    sentences.push('A list inside it replaces the whole stored list.');
  const description = [about, ...sentences].join(' ').trim();
  const anyOf = [...new Set([usual, ...others].map(({ schema }) => schema))];
  return anyOf.length > 1 ? { description, anyOf } : { ...usual.schema, description };
}

export function readBody(
  document: ApiDocument,
  { method, operation }: { method: string; operation: JsonObject },
  declared: JsonObject[],
): Body | undefined {
  const requestBody = document.swagger
    ? swaggerRequestBody(declared, textsIn(operation.consumes ?? document.root.consumes))
    : document.resolve(operation.requestBody);
  const content = document.entriesOf(requestBody.content);
  const offers = readOffers(document, content).map((offer) =>
    withStatedType(withFileTypes(offer, content), declared),
  );
  const choice = chooseBody(offers, method);
  if (!choice) return undefined;
  const { schema, plan, description } = choice.usual;
  const needsOnlyCredential =
    plan.fields.some(({ credential }) => credential) && textsIn(schema.required).length === 0;
  return {
    plan: planOf(document, choice),
    required: requestBody.required === true && !needsOnlyCredential,
    schema: schemaFor(choice, textIn(requestBody.description ?? description)),
  };
}

/** Asks for JSON where the operation offers it, or else for its only type, such as PDF. */
export function acceptOf(document: ApiDocument, operation: JsonObject): string | undefined {
  const offered = document.swagger
    ? textsIn(operation.produces ?? document.root.produces)
    : Object.entries(document.resolveIfPossible(operation.responses))
        .filter(([status]) => status.startsWith('2') || status === 'default')
        .flatMap(([, response]) => Object.keys(objectIn(document.resolveIfPossible(response).content)));
  const types = [...new Set(offered)].filter((type) => /^[ -~]+$/.test(type)).toSorted();
  const only = types.length === 1 ? types.find((type) => BARE_TYPE.test(type)) : undefined;
  const wanted = types.includes(JSON_TYPE) ? JSON_TYPE : (types.find(isJsonMediaType) ?? only);
  return wanted && `${wanted}, */*;q=0.8`;
}
