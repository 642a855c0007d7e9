import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ListRootsResult, Root } from '@modelcontextprotocol/client';
import { SECOND } from '../../../shared/limits.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';

/** How long a server has to ask for new roots. Many never do, so one that has not asked before gets less. */
const ASKING_MS = { first: 400, again: 2 * SECOND };
/** MCP has no way for a server to say that it has applied its roots, and most look at the disk first. */
const APPLYING_MS = 100;

interface Server {
  announceNewRoots(): void;
  ping(): Promise<unknown>;
}

/**
 * The roots of a process that works for one client. Older servers ask for roots at start-up or after a change, outside
 * any call, when Nova cannot reach the client. So Nova answers in the client's place.
 */
export class ProcessRoots {
  readonly #server: Server;
  #roots: Root[] | undefined;
  #areNew: boolean;
  #asked = Promise.withResolvers<true>();
  #hasEverAsked = false;
  #settling: Promise<void> | undefined;

  constructor(server: Server, roots: Root[] | undefined) {
    this.#server = server;
    this.#roots = roots;
    this.#areNew = roots !== undefined;
  }

  get areKnown(): boolean {
    return this.#roots !== undefined;
  }

  /** The answer to the server's `roots/list`. Undefined if only the client can give one. */
  answer(): ListRootsResult | undefined {
    this.#hasEverAsked = true;
    this.#asked.resolve(true);
    return this.#roots && { roots: this.#roots };
  }

  replace(roots: Root[] | undefined): void {
    if (!roots || isDeepStrictEqual(roots, this.#roots)) return;
    this.#roots = roots;
    this.#areNew = true;
    this.#asked = Promise.withResolvers();
    this.#server.announceNewRoots();
  }

  /** Resolves once the server has had its chance to take up the roots. Undefined if it has had that already. */
  settled(): Promise<void> | undefined {
    if (!this.#areNew) return this.#settling;
    this.#areNew = false;
    const settling = this.#settle().then(() => {
      if (this.#settling === settling) this.#settling = undefined;
    });
    return (this.#settling = settling);
  }

  async #settle(): Promise<void> {
    const waitMs = this.#hasEverAsked ? ASKING_MS.again : ASKING_MS.first;
    if (!(await waitAtMost(waitMs, this.#asked.promise))) return;
    // An answer to the ping shows that the server has read the roots, however busy the computer is.
    await waitAtMost(ASKING_MS.again, this.#server.ping()).catch(() => {});
    await sleep(APPLYING_MS);
  }
}
