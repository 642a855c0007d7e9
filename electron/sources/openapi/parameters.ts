import { HEADER_NAME } from '../../../shared/http.ts';
import { itemsOf } from '../../../shared/json.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { objectIn, textIn, UnusableOperation, type ApiDocument, type OperationEntry } from './document.ts';
import { styles, type ParameterPlan, type Place, type Serialization } from './plan.ts';
import { parametersIn, splitRoute } from './route.ts';
import { asCredential, credentialGuess, withExactDigits } from './text-values.ts';

export interface Parameter {
  plan: ParameterPlan;
  required: boolean;
  /** As written in the document, not yet converted. */
  schema: JsonObject;
}

/** When parameters share a name, the one whose place comes first here keeps it. */
const PLACES: Place[] = ['path', 'query', 'header', 'cookie'];
const BODY_PLACES = new Set(['body', 'formData']);
/** Headers that carry credentials, frame the message or redirect it. An assistant sets none of them. */
const RESERVED_HEADER =
  /^(accept(-encoding)?|authorization|connection|content-(type|length)|cookie|expect|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|user-agent|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/i;
const COLLECTION_STYLES = new Map<unknown, Serialization['style']>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

function keyOf(place: unknown, name: unknown): string {
  return `${textIn(place)} ${place === 'header' ? textIn(name).toLowerCase() : textIn(name)}`;
}

/** The path's parameters and the operation's own, which replace those of the same name and place. */
export function declaredParameters(
  document: ApiDocument,
  { pathItem, operation }: OperationEntry,
): JsonObject[] {
  const lists = [pathItem.parameters ?? [], objectIn(operation).parameters ?? []].map((list) => {
    const { $ref } = objectIn(list);
    return typeof $ref === 'string' ? document.lookUp($ref) : list;
  });
  if (!lists.every((list) => Array.isArray(list)))
    throw new UnusableOperation('Its "parameters" must be a list.');
  const declared = lists.flatMap(itemsOf).map((parameter) => document.resolve(parameter));
  for (const { name, in: place } of declared) {
    if (!textIn(name) && place !== 'body') throw new UnusableOperation('One of its parameters has no name.');
    if (!PLACES.includes(place as Place) && !(document.swagger && BODY_PLACES.has(textIn(place)))) {
      throw new UnusableOperation(
        `Its parameter ${textIn(name)} must be "in" path, query, header or cookie.`,
      );
    }
  }
  return [...new Map(declared.map((parameter) => [keyOf(parameter.in, parameter.name), parameter])).values()];
}

export function serializationOf(
  declared: JsonObject,
  usual: 'simple' | 'form',
  swagger: boolean,
): Serialization {
  if (swagger) {
    const { collectionFormat } = declared;
    return { style: COLLECTION_STYLES.get(collectionFormat) ?? usual, explode: collectionFormat === 'multi' };
  }
  const style = styles.find((known) => known === declared.style) ?? usual;
  const explode = typeof declared.explode === 'boolean' ? declared.explode : style === 'form';
  return { style, explode, ...(declared.allowReserved === true && { allowReserved: true }) };
}

/** Swagger writes a parameter's schema into the parameter itself. */
export function schemaOf(declared: JsonObject): JsonObject {
  const [media] = Object.values(objectIn(declared.content));
  const { required: _required, ...inline } = declared;
  const schema = objectIn(declared.schema ?? objectIn(media).schema ?? inline);
  return {
    ...schema,
    description: declared.description ?? schema.description,
    deprecated: declared.deprecated ?? schema.deprecated,
  };
}

function toParameter(declared: JsonObject, argument: string, swagger: boolean): Parameter {
  const place = declared.in as Place;
  const asJson = Object.keys(objectIn(declared.content)).some((mediaType) => mediaType.includes('json'));
  const serialization: Serialization = asJson
    ? { style: 'json', explode: false }
    : serializationOf(declared, place === 'path' || place === 'header' ? 'simple' : 'form', swagger);
  const name = textIn(declared.name);
  const schema = schemaOf(declared);
  const credential = place === 'path' ? undefined : credentialGuess(name, schema.description);
  return {
    plan: { argument, name, place, ...serialization, ...(credential === 'is' && { credential: true }) },
    required: place === 'path' || (declared.required === true && !credential),
    schema: credential ? asCredential(schema) : withExactDigits(name, schema),
  };
}

/** Takes the path parameters from the route, because documents omit some and declare others that are unused. */
function matchedToRoute(declared: JsonObject[], route: string): JsonObject[] {
  const { path, query } = splitRoute(route);
  const inPath = (name: string): JsonObject =>
    declared.find((parameter) => parameter.in === 'path' && textIn(parameter.name) === name) ?? {
      name,
      in: 'path',
      type: ['string', 'integer'],
    };
  const others = declared.filter((parameter) => parameter.in !== 'path');
  const inQuery = [...new URLSearchParams(query)]
    .filter(([name]) => !others.some((other) => other.in === 'query' && other.name === name))
    .flatMap(([name, value]) => parametersIn(value).map((key) => ({ ...inPath(key), name, in: 'query' })));
  return [...parametersIn(path).map(inPath), ...inQuery, ...others];
}

/** `apiKeys` are the document's security schemes of that type: Nova supplies those, not the assistant. */
export function readParameters(
  declared: JsonObject[],
  context: { route: string; swagger: boolean; apiKeys: JsonObject[]; takenNames: string[] },
): Parameter[] {
  const supplied = new Set(context.apiKeys.map((scheme) => keyOf(scheme.in, scheme.name)));
  const offered = matchedToRoute(declared, context.route).filter(({ in: place, name }) => {
    if (supplied.has(keyOf(place, name))) return false;
    return place !== 'header' || (HEADER_NAME.test(textIn(name)) && !RESERVED_HEADER.test(textIn(name)));
  });
  const ordered = PLACES.flatMap((place) => offered.filter((parameter) => parameter.in === place));
  const wanted = new Set(ordered.map(({ name }) => textIn(name)));
  const taken = new Set(context.takenNames);
  return ordered.map((parameter) => {
    const name = textIn(parameter.name);
    let argument = name;
    while (taken.has(argument) || (argument !== name && wanted.has(argument))) {
      argument = `${textIn(parameter.in)}_${argument}`;
    }
    taken.add(argument);
    return toParameter(parameter, argument, context.swagger);
  });
}
