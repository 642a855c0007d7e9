import { SAMPLE_ASSISTANT } from '../../shared/contract/activity.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import type { SampleCall } from '../../shared/contract/ipc.ts';
import type { OutputOf } from '../../shared/contract/routes.ts';
import { HOUR } from '../../shared/limits.ts';
import { CONNECT } from '../../shared/permissions.ts';
import { oneAtATime } from '../platform/one-at-a-time.ts';
import type { Core } from './core.ts';

/** The long time-outs keep a call open until the person decides, so that the tour can show its result. */
const GUIDE = { name: SAMPLE_ASSISTANT, approvalWaitMs: HOUR, jobAfterMs: 2 * HOUR };

/** Nobody is given a guide's token, so a connection that has been used is the person's own. */
function isGuide({ approvalWaitMs, jobAfterMs, lastSeenAt }: Connection): boolean {
  return approvalWaitMs === GUIDE.approvalWaitMs && jobAfterMs === GUIDE.jobAfterMs && lastSeenAt === null;
}

/**
 * Plays the assistant in the sample's tour. Each call has a connection of its own, the guide, which goes when the
 * call ends. No denial or standing rule can therefore answer for the next call.
 */
export class SampleTour {
  readonly #core: Core;
  readonly #inTurn = oneAtATime();

  constructor(core: Core) {
    this.#core = core;
  }

  async call({ workspaceId, operation, input }: SampleCall): Promise<OutputOf<'connections.tryCall'>> {
    const { id, source } = await this.#inTurn(() => this.#addGuide(workspaceId));
    try {
      const call = { id, operationId: `api__${source}__${operation}`, arguments: input };
      return await this.#core.asPerson('connections.tryCall', call, workspaceId);
    } finally {
      // Leaving the tour may have removed it already. Any other failure is made good by the next `leave`.
      await this.#inTurn(() => this.#core.asPerson('connections.delete', { id }, workspaceId)).catch(
        () => {},
      );
    }
  }

  /** Removes every guide, which withdraws its request. That includes one that a crash left behind. */
  leave(): Promise<void> {
    return this.#inTurn(() => this.#removeGuides());
  }

  async #removeGuides(): Promise<void> {
    const { assistants } = await this.#core.asPerson('settings.overview');
    for (const { id, workspaceId } of assistants.filter(({ name }) => name === GUIDE.name)) {
      if (isGuide(await this.#core.asPerson('connections.get', { id }, workspaceId)))
        await this.#core.asPerson('connections.delete', { id }, workspaceId);
    }
  }

  async #addGuide(workspaceId: string): Promise<{ id: string; source: string }> {
    const { name: source } = await this.#core.asPerson('apis.addSample', {}, workspaceId);
    const permissions = [CONNECT, `${source}:read`, `${source}:write`];
    const { id } = await this.#core.asPerson('connections.create', { ...GUIDE, permissions }, workspaceId);
    return { id, source };
  }
}
