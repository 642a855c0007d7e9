import Sqlite from 'better-sqlite3';
import { NovaError } from '../../shared/errors.ts';
import { isDamage } from './damage.ts';

interface WriteOptions {
  /** Flushes the commit to disk, so that it survives a power cut as well as a crash. */
  durable?: boolean;
}

interface StorageProblem {
  message: string;
  damaged: boolean;
}

/** The one connection that writes: it caches statements, runs transactions and reports storage problems. */
export class Database {
  /** A disk problem is cleared by the next successful write. Damage stays until Nova restarts. */
  problem: StorageProblem | null = null;
  readonly #sqlite: Sqlite.Database;
  readonly #onProblemChanged: () => void;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: (work: () => unknown) => unknown;
  #effects: { committed?: () => void; rolledBack?: () => void }[] = [];

  constructor(sqlite: Sqlite.Database, onProblemChanged: () => void) {
    this.#sqlite = sqlite;
    this.#onProblemChanged = onProblemChanged;
    this.#transaction = sqlite.transaction((work: () => unknown) => work());
  }

  sql<Row = unknown>(source: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.#statements.get(source);
    if (!statement) this.#statements.set(source, (statement = this.#sqlite.prepare(source)));
    return statement as Sqlite.Statement<unknown[], Row>;
  }

  /** Runs a read that may find damage. That is reported as the problem even if the caller catches the error. */
  read<Result>(work: (sqlite: Sqlite.Database) => Result): Result {
    try {
      return work(this.#sqlite);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Runs the work in a transaction. Inside another write, it joins that write's transaction. */
  write<Result>(work: () => Result, { durable = true }: WriteOptions = {}): Result {
    if (!this.#sqlite.open)
      throw new NovaError('storage_unavailable', 'Nova is shutting down. Try again once it is back.');
    if (this.#sqlite.inTransaction) return work();
    let result: Result;
    if (durable) this.#sqlite.pragma('synchronous = FULL');
    try {
      result = this.#transaction(work) as Result;
    } catch (error) {
      for (const effect of this.#effects.splice(0).toReversed()) effect.rolledBack?.();
      throw this.explain(error);
    } finally {
      if (durable) this.#sqlite.pragma('synchronous = NORMAL');
    }
    if (!this.problem?.damaged) this.#setProblem(null);
    for (const effect of this.#effects.splice(0)) effect.committed?.();
    return result;
  }

  /** For bookkeeping that must not fail a call. False when the disk refused it. */
  tryWrite(work: () => void): boolean {
    try {
      this.write(work, { durable: false });
      return true;
    } catch (error) {
      if (error instanceof NovaError && error.code === 'storage_unavailable') return false;
      throw error;
    }
  }

  /** Registers what to do when the current write commits or rolls back. */
  afterWrite(effect: { committed?: () => void; rolledBack?: () => void }): void {
    this.#effects.push(effect);
  }

  /** Turns damage or a disk failure into a `NovaError`, and records the problem. Other errors are returned as is. */
  explain(error: unknown): unknown {
    const damaged = isDamage(error);
    const diskFailed =
      error instanceof Sqlite.SqliteError && /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY)/.test(error.code);
    if (!damaged && !diskFailed) return error;
    const message = damaged
      ? "Nova's database is damaged. Restart Nova: it will set the file aside and offer its latest backup."
      : 'Nova cannot write to its data folder: the disk is full or read-only. Make room, and Nova will carry on.';
    this.#setProblem({ message, damaged });
    return new NovaError(
      'storage_unavailable',
      `${message} Nothing was sent or changed.`,
      {},
      { cause: error },
    );
  }

  /** Gives some free pages back to the file system. True while there are more. */
  releaseSpace(): boolean {
    this.#sqlite.pragma('incremental_vacuum(1000)');
    const more = Number(this.#sqlite.pragma('freelist_count', { simple: true })) > 0;
    if (!more) this.#sqlite.pragma('wal_checkpoint(PASSIVE)');
    return more;
  }

  #setProblem(problem: StorageProblem | null): void {
    if (this.problem?.message === problem?.message) return;
    this.problem = problem;
    this.#onProblemChanged();
  }
}
