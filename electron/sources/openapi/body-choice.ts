/** Chooses among an operation's media types: one as a rule, and others for the bodies that only they fit. */

import type { JsonObject } from '../../../shared/json.ts';
import type { BodyOffer } from './offers.ts';
import { BINARY_TYPE, JSON_TYPE, MULTIPART_TYPE, type BodyShape } from './plan.ts';

export interface BodyChoice {
  usual: BodyOffer;
  others: (BodyOffer & { when: BodyShape })[];
}

const BY_PREFERENCE: BodyOffer['kind'][] = ['json', 'patch', 'form', 'multipart', 'any', 'text', 'bytes'];
/** Within a kind, these come first, in this order. */
const PLAIN_TYPES = [JSON_TYPE, 'application/merge-patch+json', MULTIPART_TYPE];

const PATCH_LIST: JsonObject = {
  type: 'array',
  items: {
    type: 'object',
    properties: {
      op: { enum: ['add', 'remove', 'replace', 'move', 'copy', 'test'] },
      path: { type: 'string' },
      from: { type: 'string' },
      value: {},
    },
    required: ['op', 'path'],
  },
};

const ANY_FILE: BodyOffer = {
  kind: 'bytes',
  plan: { format: 'raw', contentType: BINARY_TYPE, fields: [] },
  schema: { type: 'string', format: 'binary' },
  types: [],
  isGuessed: true,
};

function takesOnlyText({ types }: BodyOffer): boolean {
  return types.length > 0 && types.every((type) => type === 'string' || type === 'null');
}

/** The order does not depend on the document's. */
function byPreference(offers: BodyOffer[]): BodyOffer[] {
  const placeOf = ({ plan: { contentType }, kind, isGuessed }: BodyOffer): number => {
    if (isGuessed) return PLAIN_TYPES.length + 2;
    if (contentType === BINARY_TYPE || (kind === 'bytes' && /json|^text\//.test(contentType)))
      return PLAIN_TYPES.length + 1;
    return PLAIN_TYPES.includes(contentType) ? PLAIN_TYPES.indexOf(contentType) : PLAIN_TYPES.length;
  };
  return offers.toSorted(
    (a, b) =>
      BY_PREFERENCE.indexOf(a.kind) - BY_PREFERENCE.indexOf(b.kind) ||
      placeOf(a) - placeOf(b) ||
      (a.plan.contentType < b.plan.contentType ? -1 : 1),
  );
}

/** Documents often give JSON Patch the schema of another media type, although it is always a list. */
function asPatchList(offer: BodyOffer): BodyOffer {
  return offer.types.includes('array') ? offer : { ...offer, schema: PATCH_LIST };
}

export function chooseBody(offers: BodyOffer[], method: string): BodyChoice | undefined {
  const sorted = byPreference(offers);
  const [first] = sorted;
  if (!first) return undefined;
  const of = (kind: BodyOffer['kind']): BodyOffer | undefined => sorted.find((offer) => offer.kind === kind);
  const text = of('text');
  const usual = text && takesOnlyText(first) && text.plan.contentType.startsWith('text/') ? text : first;
  const isOpen = usual.kind === 'any' && usual.types.length === 0;
  const patch = of('patch');
  const takesPatch =
    patch === usual
      ? !usual.types.includes('array')
      : method === 'PATCH' || (patch?.types.includes('array') && !usual.types.includes('array'));
  const list =
    usual.types.includes('object') &&
    sorted.find(({ kind, types }) => kind === 'json' && types.includes('array'));
  const multipart = sorted.find(({ plan }) => plan.format === 'multipart');
  // Where the text would be the same object in XML, a string is more likely JSON that a model has quoted.
  const takesText =
    text &&
    (usual.kind === 'any'
      ? !text.types.includes('object')
      : takesOnlyText(text) && !usual.types.includes('string'));
  const takesNoText = usual.types.length > 0 && !usual.types.includes('string');
  const candidates: [BodyShape, BodyOffer | false | undefined][] = [
    ['list', takesPatch && patch ? asPatchList(patch) : list],
    ['fields with a file', multipart?.plan.fields.some(({ file }) => file) && multipart],
    ['text', takesText ? text : takesNoText && of('bytes')],
    ['file', of('bytes') ?? (isOpen && ANY_FILE)],
  ];
  const others = candidates.flatMap(([when, offer]) => (offer && offer !== usual ? { ...offer, when } : []));
  return { usual, others };
}
