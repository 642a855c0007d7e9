import { isJsonObject, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { analyse, type Analysis } from './analysis.ts';
import type { Indexed } from './corpus.ts';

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
export interface Entry extends Indexed {
  method: string | null;
  path: string | null;
  permissions: string[];
}

const NAME_CHARS = 400;
const ABOUT_CHARS = 300;
const PARAMETER_CHARS = 1000;

export function* analyseSource(source: SearchSource): Generator<{ entry: Entry; analysis: Analysis }> {
  for (const { name, title, description, inputSchema, method, path, permissions } of source.documents()) {
    const analysis = analyse({
      name: name.slice(0, NAME_CHARS),
      title: title?.slice(0, NAME_CHARS) ?? '',
      description: `${path ?? ''} ${description}`.slice(0, limits.descriptionChars),
      parameters: parameterText(inputSchema).slice(0, PARAMETER_CHARS),
      source: `${source.name} ${source.about.slice(0, ABOUT_CHARS)}`,
    });
    const { lengths } = analysis;
    yield {
      entry: { sourceId: source.id, name, method: method ?? null, path: path ?? null, permissions, lengths },
      analysis,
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
