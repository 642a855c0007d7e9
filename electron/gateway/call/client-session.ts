import type { Root } from '@modelcontextprotocol/server';
import { newId } from '../../platform/ids.ts';

/** Where a client works. */
export interface Workplace {
  project: string | null;
  roots?: Root[] | undefined;
}

/** One running assistant: a `nova bridge` process, or else an MCP session. It lasts through a pause, however idle. */
export class ClientSession {
  readonly id = newId('client');
  /** The bridge's working folder, if that is a project. */
  readonly folder: string | null;
  /** The bridge had a session with an earlier run of Nova. */
  readonly isResumed: boolean;
  readonly #ending = Promise.withResolvers<void>();
  readonly ended = this.#ending.promise;
  #hasEnded = false;
  readonly end = (): void => {
    this.#hasEnded = true;
    this.#ending.resolve();
  };
  #workplace: Workplace;
  #rootChanges = 0;
  /** The value of `#rootChanges` when the client was last asked. */
  #askedAt: number | undefined;

  constructor(folder: string | null = null, isResumed = false) {
    this.folder = folder;
    this.isResumed = isResumed;
    this.#workplace = { project: folder };
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  get workplace(): Workplace {
    return this.#workplace;
  }

  get knowsRoots(): boolean {
    return this.#askedAt === this.#rootChanges;
  }

  rootsChanged(): void {
    this.#rootChanges++;
  }

  /** Call before asking the client for its roots. The function that it returns stores the answer. */
  expectRoots(): (workplace: Workplace) => void {
    const askedAt = this.#rootChanges;
    return (workplace) => {
      if (askedAt < (this.#askedAt ?? 0)) return;
      this.#askedAt = askedAt;
      this.#workplace = workplace;
    };
  }
}
