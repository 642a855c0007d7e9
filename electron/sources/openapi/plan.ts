/** How an operation's arguments become a request. It is stored and pinned with the operation. */

export type Place = 'path' | 'query' | 'header' | 'cookie';

/** OpenAPI's styles, with Swagger's tab-separated lists, and `json` for a parameter that has `content`. */
export const styles = [
  'simple',
  'label',
  'matrix',
  'form',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
  'json',
] as const;

export interface Serialization {
  style: (typeof styles)[number];
  explode: boolean;
}

export interface ParameterPlan extends Serialization {
  /** The name of the tool's argument: `name`, with a prefix if another argument already has that name. */
  argument: string;
  name: string;
  place: Place;
}

export interface FieldPlan {
  name: string;
  serialization?: Serialization;
  contentType?: string;
  file?: boolean;
}

export interface BodyPlan {
  format: 'json' | 'form' | 'multipart' | 'raw';
  contentType: string;
  /** Only the fields of a form that are not written in the default way. */
  fields: FieldPlan[];
}

export interface RequestPlan {
  parameters: ParameterPlan[];
  body?: BodyPlan;
  accept?: string;
}

export const BODY_ARGUMENT = 'body';

export function isJsonMediaType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}
