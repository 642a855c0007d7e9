import type { JsonObject } from '../../../shared/json.ts';
import type { Scope } from './call-ids.ts';
import type { IdName } from './nouns.ts';

/** One id in one result. It is stored as JSON, so what does not apply is left out. */
export interface Sighting {
  /** Empty if nothing says what the id names. */
  kind: string;
  /** Absent if the id was only mentioned. */
  record?: JsonObject | undefined;
  /** Set if the record has ids of several sorts, so that issue number 7 is not taken for the issue with id 7. */
  sort?: IdName['sort'] | undefined;
  /** Where it was found. */
  scope?: Scope | undefined;
  /** The name of the record that it is a part of. */
  within?: string | undefined;
  /** A read fetched it by this id, so the id needs no more than `scope` to find it. */
  wasAsked?: true | undefined;
  /** It is a citation, or comes from loose text, and gives way to the record itself. */
  isPartial?: true | undefined;
  /** One result gave this id to several things. */
  isAmbiguous?: true | undefined;
  /** Texts that an assistant has written to it, which a later sighting may show. */
  written?: string[] | undefined;
  /** Fields that a write has changed since it was seen. */
  outdated?: string[] | undefined;
  /** Those of its words that an assistant gave it. A label does not pass them off as the source's. */
  byAssistant?: { words: string[]; formerName?: string | undefined; at: number } | undefined;
}

export type SeenId = Sighting & { id: string };
export type Recalled = Sighting & { seenAt: number };

export function mention(id: string, kind = ''): SeenId {
  return { id, kind };
}
