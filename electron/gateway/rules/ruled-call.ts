import { join } from 'node:path';
import { argumentValues, type ArgumentValue } from '../../../shared/calls/argument-values.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { pointerKeys } from '../../../shared/json-pointer.ts';
import { snakeCase } from '../../../shared/text.ts';
import { isMove } from '../files/named-paths.ts';
import { looksAbsolute, pathArguments, sqlArguments, urlArguments } from './argument-kinds.ts';
import { localPath, remotePath, unknownPath, type CallPath } from './paths.ts';
import { contentsOf } from './real-paths.ts';
import { fieldsOf, type SchemaField } from './schema-fields.ts';

const MOST_PATHS = 500;
const MOST_IN_A_FOLDER = 2000;
const TAKES_WHOLE_FOLDERS = /(^|_)(delete|remove|rm|rmdir|trash|zip|archive|compress)(_|$)/;

export interface CallFacts {
  tool: string;
  arguments: JsonObject;
  inputSchema: () => JsonObject;
  project: string | null;
  /** The source's files are this computer's. */
  isLocal: boolean;
  home: string;
  /** Pointers to the arguments of a plan's step that an earlier step will supply. */
  unknown?: string[] | undefined;
}

function leavesIn(value: unknown): number {
  if (typeof value !== 'object') return 1;
  return Object.values(value ?? {}).reduce<number>((sum, inner) => sum + leavesIn(inner), 0);
}

/** A call as rules see it. Each side of it is worked out when a condition first needs it, and once for all rules. */
export class RuledCall {
  readonly facts: CallFacts;
  #values: ArgumentValue[] | undefined;
  #pathTexts: string[] | undefined;
  readonly #paths = new Map<string, CallPath[]>();

  constructor(facts: CallFacts) {
    this.facts = facts;
  }

  get values(): ArgumentValue[] {
    return (this.#values ??= argumentValues(this.facts.arguments));
  }

  /** False if the call has more values than Nova goes through. */
  get isSeenWhole(): boolean {
    return leavesIn(this.facts.arguments) === this.values.length;
  }

  get fields(): SchemaField[] {
    return fieldsOf(this.facts.inputSchema());
  }

  /** Some tools take a map from paths to contents, so keys count too. */
  get pathTexts(): string[] {
    return (this.#pathTexts ??= [
      ...new Set([
        ...pathArguments(this.facts.tool, this.fields, this.values).map(({ value }) => value),
        ...this.values.flatMap(({ pointer }) =>
          pointer.includes('~') ? (pointerKeys(pointer)?.filter(looksAbsolute) ?? []) : [],
        ),
      ]),
    ]);
  }

  get urls(): string[] {
    return urlArguments(this.fields, this.values).map(({ value }) => value);
  }

  get statements(): string[] {
    return sqlArguments(this.facts.tool, this.values).map(({ value }) => value);
  }

  /** What the call touches through one of its paths: that path and, if it takes a whole folder, everything in it. */
  touchedBy(text: string): CallPath[] {
    const paths = this.#paths.get(text) ?? this.#findTouched(text);
    this.#paths.set(text, paths);
    return paths;
  }

  #findTouched(text: string): CallPath[] {
    const { tool, isLocal } = this.facts;
    if (!isLocal) return [remotePath(text)];
    if (this.#paths.size >= MOST_PATHS) return [unknownPath()];
    const path = localPath(text);
    if (!isMove(tool) && !TAKES_WHOLE_FOLDERS.test(snakeCase(tool))) return [path];
    // What a move takes from its source appears under its destination.
    const folders = isMove(tool) && this.pathTexts.length === 2 ? this.pathTexts.map(localPath) : [path];
    const contents = folders.map(({ places: [real] }) => (real === undefined ? [] : listing(real)));
    const inside = (name: string): CallPath => ({
      written: join(path.written, name),
      places: path.places.map((place) => join(place, name)),
      isDoubtful: false,
    });
    return [path, ...contents.flatMap((names) => names?.map(inside) ?? unknownPath())];
  }
}

function listing(folder: string): string[] | undefined {
  try {
    return contentsOf(folder, MOST_IN_A_FOLDER);
  } catch {
    return undefined;
  }
}
