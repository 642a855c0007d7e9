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
  allowReserved?: boolean;
}

export interface ParameterPlan extends Serialization {
  /** The name of the tool's argument: `name`, with a prefix if another argument already has that name. */
  argument: string;
  name: string;
  place: Place;
  /** It is the API's credential, so it is left out when Nova sends one. */
  credential?: boolean;
}

export interface FieldPlan {
  name: string;
  serialization?: Serialization;
  contentType?: string;
  /** Where the document offers several, a file's name chooses among them. */
  fileTypes?: string[];
  file?: boolean;
  credential?: boolean;
}

export interface BodyPlan extends Pick<FieldPlan, 'fileTypes'> {
  format: 'json' | 'form' | 'multipart' | 'raw';
  contentType: string;
  /** Only the fields of a form that are not written in the default way. */
  fields: FieldPlan[];
  /** The first of these that fits the body is used instead. */
  others?: OtherBody[];
}

export type BodyShape = 'list' | 'text' | 'file' | 'fields with a file';

export interface OtherBody extends BodyPlan {
  when: BodyShape;
  /** Fields that the usual media type takes as text, so that only bytes make them a file. */
  textFields?: string[];
}

export interface RequestPlan {
  parameters: ParameterPlan[];
  body?: BodyPlan;
  accept?: string;
  /** The path of its own server on the API's host, and those of the servers that the base URL stands for. */
  basePath?: { own: string; usual: string[] };
}

export const BODY_ARGUMENT = 'body';
/** For a multipart body whose document names no field. */
export const USUAL_FILE_FIELD = 'file';
export const JSON_TYPE = 'application/json';
export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const MULTIPART_TYPE = 'multipart/form-data';
export const BINARY_TYPE = 'application/octet-stream';

/** Raise this when a document gives other requests than before. Stored documents are then read again. */
export const READER_VERSION = 1;

export function isJsonMediaType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}
