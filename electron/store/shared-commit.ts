import { setImmediate as endOfTurn } from 'node:timers/promises';
import type { Database } from './database.ts';

/** Puts all the work of one turn of the event loop into one transaction, since a commit costs more than a row. */
export class SharedCommit {
  readonly #database: Database;
  #next: { work: (() => void)[]; committed: Promise<void> } | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Resolves once the work is committed. If any of it fails, none is kept and all of it rejects. */
  add(work: () => void): Promise<void> {
    this.#next ??= { work: [], committed: endOfTurn().then(() => this.#commit()) };
    this.#next.work.push(work);
    return this.#next.committed;
  }

  #commit(): void {
    const all = this.#next?.work ?? [];
    this.#next = undefined;
    this.#database.write(() => all.forEach((work) => work()), { durable: false });
  }
}
