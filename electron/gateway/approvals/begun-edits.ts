import type { Edits } from '../../../shared/contract/approvals.ts';
import type { Approvals } from './approvals.ts';

/** What the person has changed or unticked in a request, and not yet approved. It lasts until Nova stops. */
export class BegunEdits {
  readonly #approvals: Approvals;
  readonly #edits = new Map<string, Edits>();

  constructor(approvals: Approvals) {
    this.#approvals = approvals;
  }

  of(approvalId: string): Edits {
    return this.#edits.get(approvalId) ?? {};
  }

  keep(approvalId: string, edits: Edits): void {
    this.#edits.set(approvalId, edits);
    for (const id of this.#edits.keys())
      if (this.#approvals.get(id)?.status !== 'pending') this.#edits.delete(id);
  }
}
