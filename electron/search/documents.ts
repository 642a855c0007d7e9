import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { limits } from '../../shared/limits.ts';
import type { IndexDocument, IndexEntry } from './term-index.ts';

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
  /** Changes whenever `documents` would return different documents. */
  revision: string;
  documents(): Iterable<SearchDocument>;
}

/** The parts of an operation that a query can name exactly. */
export interface IndexedOperation extends IndexEntry {
  method: string | null;
  path: string | null;
  permissions: string[];
}

const NAME_CHARS = 400;
const ABOUT_CHARS = 300;
const PARAMETER_CHARS = 1000;

export function* documentsOf(source: SearchSource): Generator<IndexDocument<IndexedOperation>> {
  for (const { name, title, description, inputSchema, method, path, permissions } of source.documents()) {
    yield {
      entry: { sourceId: source.id, name, method: method ?? null, path: path ?? null, permissions },
      texts: {
        name: name.slice(0, NAME_CHARS),
        title: title?.slice(0, NAME_CHARS) ?? '',
        description: `${path ?? ''} ${description}`.slice(0, limits.descriptionChars),
        parameters: parameterText(inputSchema).slice(0, PARAMETER_CHARS),
        source: `${source.name} ${source.about.slice(0, ABOUT_CHARS)}`,
      },
    };
  }
}

function parameterText({ properties }: JsonObject): string {
  if (!isJsonObject(properties)) return '';
  const descriptions = Object.values(properties).map((schema) =>
    isJsonObject(schema) && typeof schema.description === 'string' ? schema.description : '',
  );
  return [...Object.keys(properties), ...descriptions].join(' ');
}
