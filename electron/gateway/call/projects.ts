import { realpath, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { sizeInMemory } from '../../../shared/json.ts';
import { KiB, SECOND } from '../../../shared/limits.ts';
import { asProject } from '../../../shared/project-paths.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { AssistantCaller } from './call.ts';
import type { Workplace } from './client-session.ts';

const ANSWER_MS = 5 * SECOND;
/** A session keeps its roots until it ends. A larger answer counts as none. */
const ROOTS_BYTES = 256 * KiB;

const rootsAnswer = z
  .custom((answer) => sizeInMemory(answer) <= ROOTS_BYTES)
  .pipe(z.object({ roots: z.array(z.looseObject({ uri: z.string(), name: z.string().optional() })) }));

/** A caller whose project is settled for the rest of its call. */
export type LocatedCaller = AssistantCaller & Workplace;

/** What a request must know of where its client works. With `nothing`, the project only goes into the log. */
export type Need = 'roots' | 'project' | 'nothing';

/** Finds out which project a call comes from: the bridge's working folder, or else the client's first root. */
export class Projects {
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  /** Answers at once unless the client has to be asked. */
  locate(caller: AssistantCaller, need: Need): LocatedCaller | Promise<LocatedCaller> {
    const { clientSession: session, capabilities, isStateless, roots } = caller;
    const known = { project: null, ...session?.workplace, ...caller };
    const isCurrent = roots !== undefined || (!isStateless && session?.knowsRoots);
    // A stateless client has to be asked on every call, which the log alone is not worth.
    const isWanted = need === 'roots' || (!session?.folder && (need === 'project' || !isStateless));
    if (isCurrent || !isWanted || !capabilities?.roots || !caller.requestInput) return known;
    return this.#ask(known).then((workplace) => ({ ...caller, ...workplace }));
  }

  /** A client that fails to answer stays where it was last known to be. A late answer counts for later calls. */
  async #ask(caller: LocatedCaller): Promise<Workplace> {
    const { clientSession: session, project, roots } = caller;
    const remember = session?.expectRoots();
    const answered = this.#fetch(caller).catch(() => undefined);
    const workplace = (await waitAtMost(ANSWER_MS, answered)) ?? { project, roots };
    if (!caller.signal.aborted) remember?.(workplace);
    void answered.then((late) => late && remember?.(late));
    return workplace;
  }

  async #fetch({ clientSession, requestInput }: AssistantCaller): Promise<Workplace> {
    const { roots } = rootsAnswer.parse((await requestInput?.({ roots: { method: 'roots/list' } }))?.roots);
    const project = clientSession?.folder ?? (await this.#projectAt(roots[0]?.uri).catch(() => null));
    return { project, roots };
  }

  /** The real path, which is also what a bridge that was started in this folder reports. */
  async #projectAt(uri = ''): Promise<string | null> {
    const folder = await realpath(fileURLToPath(uri));
    const home = await realpath(this.#home).catch(() => this.#home);
    return (await stat(folder)).isDirectory() ? asProject(folder, home) : null;
  }
}
