import { BOUNDS } from '../../../shared/json-schema.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

/** Whether a keyword that was left out of the check could have refused this value. */
export type AppliesTo = (value: unknown) => boolean;

const KEYWORDS_BY_KIND_OF_VALUE: [string[], AppliesTo][] = [
  [['pattern', 'minLength', 'maxLength'], (value) => typeof value === 'string'],
  [['multipleOf', ...BOUNDS], (value) => typeof value === 'number'],
  [['required', 'minProperties', 'maxProperties'], isJsonObject],
  [['patternProperties', 'propertyNames'], (value) => keysOf(value).length > 0],
  [['minItems', 'maxItems', 'uniqueItems', 'contains', 'minContains', 'maxContains'], Array.isArray],
  [['items', 'prefixItems', 'unevaluatedItems'], (value) => Array.isArray(value) && value.length > 0],
];

export function appliesTo(keyword: string, schema: JsonObject): AppliesTo {
  if (keyword === 'properties' || keyword === 'dependentSchemas') {
    const named = new Set(keysOf(schema[keyword]));
    return (value) => keysOf(value).some((key) => named.has(key));
  }
  if (keyword === 'additionalProperties' || keyword === 'unevaluatedProperties') {
    const named = new Set(keysOf(schema.properties));
    return (value) => keysOf(value).some((key) => !named.has(key));
  }
  return KEYWORDS_BY_KIND_OF_VALUE.find(([keywords]) => keywords.includes(keyword))?.[1] ?? (() => true);
}

function keysOf(value: unknown): string[] {
  return isJsonObject(value) ? Object.keys(value) : [];
}
