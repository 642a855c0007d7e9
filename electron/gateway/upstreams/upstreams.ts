import type { CallToolResult } from '@modelcontextprotocol/server';
import type { JsonObject } from '../../../shared/json.ts';
import type { Problem } from '../../sources/openapi/request.ts';
import type { Caller, SourceOfKind, SourceRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { AdmittedCall } from '../call/call.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import type { SourceDriver } from './source-driver.ts';
import type { SourceHealth } from './source-health.ts';

interface Needs {
  store: Store;
  catalogue: Catalogue;
  health: SourceHealth;
  drivers: { [Kind in SourceRecord['kind']]: SourceDriver<SourceOfKind<Kind>> };
}

/** Hands each request to the driver for its kind of source. `SourceDriver` describes the methods. */
export class Upstreams {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  needsRoots(source: SourceRecord): boolean {
    return this.#driverOf(source).needsRoots?.(source) ?? false;
  }

  ready(source: SourceRecord, caller: Caller): Promise<void> | undefined {
    return this.#driverOf(source).ready?.(source, caller);
  }

  problemsWith(operation: Operation, args: JsonObject): Problem[] {
    return this.#driverOf(operation.source).problemsWith?.(operation.source, operation, args) ?? [];
  }

  /** Only the gate calls this. */
  send({ operation, arguments: args }: AdmittedCall, caller: Caller): Promise<CallToolResult> {
    const { source, readOnly } = operation;
    const definition = this.#needs.catalogue.definition(operation);
    return this.#driverOf(source).send(source, { definition, arguments: args, readOnly }, caller);
  }

  signedIn(sourceId: string): void {
    const source = this.#needs.store.sources.get(sourceId);
    this.#needs.health.forget(sourceId);
    if (source) this.#driverOf(source).signedIn?.(source);
  }

  resume(): void {
    for (const source of this.#needs.store.sources.all()) this.#driverOf(source).resume?.(source);
  }

  async forget(source: SourceRecord): Promise<void> {
    this.#needs.health.forget(source.id);
    await this.#driverOf(source).forget?.(source);
  }

  #driverOf({ kind }: SourceRecord): SourceDriver<SourceRecord> {
    return this.#needs.drivers[kind];
  }
}
