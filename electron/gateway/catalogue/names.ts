import { distance } from 'fastest-levenshtein';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Gateway } from '../gateway.ts';
import { mayCall } from '../grants.ts';
import { isLegalName, legalName, looksLikeAlias } from './aliases.ts';
import type { Operation } from './operation.ts';

const SUGGESTIONS = 3;
const COMPARED_CHARS = 200;

type Needs = Pick<Gateway, 'catalogue' | 'events'>;

/** The names under which a connection sees operations, and the way back from them. */
export class Names {
  readonly #gateway: Needs;
  readonly #reserved: ReadonlySet<string>;
  /** For each workspace and name length: the listed names that are not ids, with their ids. */
  readonly #tables = new Map<string, Map<string, string>>();

  constructor(gateway: Needs, reserved: Iterable<string>) {
    this.#gateway = gateway;
    this.#reserved = new Set(reserved);
    gateway.events.on('listsChanged', () => this.#tables.clear());
  }

  listedName(connection: ConnectionRecord, { id, source, name }: Operation): string {
    const bare = source.kind === 'api' && this.#table(connection).get(name) === id;
    return bare ? name : legalName(source.kind, source.name, name, connection.maxNameLength);
  }

  /** Blind to grants and filters, so that every name for an operation meets the same refusal. */
  resolve(connection: ConnectionRecord, name: string): Operation | undefined {
    const isPlainId = hasIdPrefix(name) && !looksLikeAlias(name);
    const id = isPlainId ? name : (this.#table(connection).get(name) ?? name);
    return this.#gateway.catalogue.find(connection.workspaceId, id);
  }

  /** Also takes an operation's own name, where only one that the connection may call has it. */
  widen(connection: ConnectionRecord, name: string): string {
    if (hasIdPrefix(name)) return name;
    const [only, another] = this.#gateway.catalogue
      .entries(connection.workspaceId)
      .flatMap(({ byName }) => byName.get(name) ?? [])
      .filter((operation) => mayCall(connection, operation));
    return only && !another ? only.id : name;
  }

  /** Ids of the granted operations whose names are nearest. */
  suggest(connection: ConnectionRecord, asked: string): string[] {
    const whole = asked.slice(0, COMPARED_CHARS).toLowerCase();
    const last = whole.split('__').at(-1) ?? whole;
    const tolerance = Math.max(2, Math.floor(last.length / 3));
    const apart = (a: string, b: string): number =>
      Math.abs(a.length - b.length) > tolerance ? Infinity : distance(a, b.toLowerCase());
    return this.#gateway.catalogue
      .operations(connection.workspaceId)
      .map((operation) => ({
        operation,
        off: Math.min(apart(whole, operation.id), apart(last, operation.name) + 0.5),
      }))
      .filter(({ operation, off }) => Math.floor(off) <= tolerance && mayCall(connection, operation))
      .toSorted((a, b) => a.off - b.off)
      .slice(0, SUGGESTIONS)
      .map(({ operation }) => operation.id);
  }

  #table({ workspaceId, maxNameLength }: ConnectionRecord): Map<string, string> {
    const key = `${workspaceId}/${maxNameLength}`;
    const table = this.#tables.get(key) ?? this.#build(workspaceId, maxNameLength);
    this.#tables.set(key, table);
    return table;
  }

  #build(workspaceId: string, maxLength: number): Map<string, string> {
    const table = new Map<string, string>();
    const isFree = (name: string): boolean =>
      isLegalName(name, maxLength) && !hasIdPrefix(name) && !this.#reserved.has(name) && !table.has(name);
    for (const { source, operations } of this.#gateway.catalogue.entries(workspaceId)) {
      const listed = new Set(source.kind === 'api' ? source.listedOperations : []);
      for (const { id, name } of operations) {
        if (listed.has(name) && isFree(name)) table.set(name, id);
        const reachableByAlias = source.kind === 'mcp' || listed.has(name);
        if (reachableByAlias && !isLegalName(id, maxLength))
          table.set(legalName(source.kind, source.name, name, maxLength), id);
      }
    }
    return table;
  }
}

function hasIdPrefix(name: string): boolean {
  return name.startsWith('mcp__') || name.startsWith('api__');
}
