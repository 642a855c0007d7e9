import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { FIELDS, type FieldTerms } from '../../store/search-index.ts';
import type { Measured } from './corpus.ts';
import { termsOf } from './words.ts';

export interface SearchDocument {
  name: string;
  title?: string | null | undefined;
  description: string;
  inputSchema: JsonObject;
  method?: string | null | undefined;
  path?: string | null | undefined;
  permissions: string[];
}

export interface SearchSource {
  id: string;
  workspaceId: string;
  name: string;
  about: string;
  /** Changes whenever `documents` would give something else. */
  revision: string;
  documents(): Iterable<SearchDocument>;
}

/** What is kept of an operation beside its terms. */
export interface Entry extends Measured {
  sourceId: string;
  name: string;
  method: string | null;
  path: string | null;
  permissions: string[];
}

const ABOUT_CHARS = 300;
const PARAMETER_CHARS = 1000;

export function* analyse(source: SearchSource): Generator<{ entry: Entry; terms: FieldTerms }> {
  const sourceTerms = distinctTerms(`${source.name} ${source.about.slice(0, ABOUT_CHARS)}`);
  for (const { name, title, description, inputSchema, method, path, permissions } of source.documents()) {
    const terms: FieldTerms = {
      name: distinctTerms(`${name} ${title ?? ''}`),
      description: termsOf(`${path ?? ''} ${description}`.slice(0, limits.descriptionChars)),
      parameters: distinctTerms(parameterText(inputSchema).slice(0, PARAMETER_CHARS)),
      source: sourceTerms,
    };
    const lengths = FIELDS.map((field) => terms[field].length);
    yield {
      entry: { sourceId: source.id, name, method: method ?? null, path: path ?? null, permissions, lengths },
      terms,
    };
  }
}

function distinctTerms(text: string): string[] {
  return [...new Set(termsOf(text.slice(0, limits.descriptionChars)))];
}

function parameterText({ properties }: JsonObject): string {
  if (!isJsonObject(properties)) return '';
  const descriptions = Object.values(properties).map((schema) =>
    isJsonObject(schema) && typeof schema.description === 'string' ? schema.description : '',
  );
  return [...Object.keys(properties), ...descriptions].join(' ');
}
