import { invalidField } from '../../../shared/errors.ts';
import { valueAt } from '../../../shared/json-pointer.ts';
import { isJsonObject, MASK, type JsonObject } from '../../../shared/json.ts';
import type { StoredArguments } from '../../store/call-tables.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';

interface Needs {
  store: Store;
  vault: Vault;
}

export type PreparedArguments = StoredArguments & { shown: JsonObject };

/** The arguments of approvals: shown with secrets masked, and sent exactly. */
export class RequestArguments {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async prepare(workspaceId: string, args: JsonObject): Promise<PreparedArguments> {
    const { vault } = this.#needs;
    const shown = vault.maskJson(workspaceId, args);
    const sealed = shown === args ? null : await vault.seal(JSON.stringify(args));
    return { shown, masked: JSON.stringify(shown), sealed };
  }

  shown({ id, changedKey }: ApprovalRecord): { arguments: JsonObject; originalArguments: JsonObject | null } {
    const { approvalArguments, changedArguments } = this.#needs.store;
    const original = approvalArguments.get(id)?.shown ?? {};
    const changed = changedKey === undefined ? undefined : changedArguments.get(id)?.shown;
    return { arguments: changed ?? original, originalArguments: changed ? original : null };
  }

  /** As the assistant gave them. */
  original({ id }: ApprovalRecord): JsonObject {
    return this.#exact(this.#needs.store.approvalArguments.get(id));
  }

  changed({ id }: ApprovalRecord): JsonObject {
    return this.#exact(this.#needs.store.changedArguments.get(id));
  }

  /** The person edits masked arguments, so each value that they left alone gets its secrets back. */
  unmasked(approval: ApprovalRecord, edited: JsonObject): JsonObject {
    const stored = this.#needs.store.approvalArguments.get(approval.id);
    return stored?.sealed ? (restored(edited, stored.shown, this.#exact(stored)) as JsonObject) : edited;
  }

  #exact(stored: PreparedArguments | undefined): JsonObject {
    if (!stored?.sealed) return stored?.shown ?? {};
    return JSON.parse(this.#needs.vault.unseal(stored.sealed)) as JsonObject;
  }
}

function restored(edited: unknown, shown: unknown, exact: unknown): unknown {
  const inner = (value: unknown, key: string | number): unknown =>
    restored(value, valueAt(shown, [String(key)]), valueAt(exact, [String(key)]));
  if (Array.isArray(edited)) return edited.map(inner);
  if (isJsonObject(edited))
    return Object.fromEntries(
      Object.entries(edited).map(([key, value]) => [restored(key, undefined, undefined), inner(value, key)]),
    );
  if (edited === shown) return exact;
  if (typeof edited !== 'string' || !edited.includes(MASK)) return edited;
  throw invalidField('arguments', 'must leave a value that holds a secret as it is, or replace all of it');
}
