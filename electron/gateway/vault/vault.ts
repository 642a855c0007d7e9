import type { Overview } from '../../../shared/contract/settings.ts';
import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Credentials } from '../../sources/types.ts';
import type { SealedRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import { Keyring, type KeyOptions } from './keyring.ts';
import { Masker } from './masker.ts';

/** The only place where a secret is in the clear. */
export class Vault implements Credentials {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #values = new WeakMap<SealedRecord, string>();
  /** One to a workspace: masking another's values would confirm a guess at them. */
  readonly #maskers = new Map<string, Masker>();

  constructor(store: Store, options: KeyOptions) {
    this.#store = store;
    this.#keyring = new Keyring(store, options);
    // A value that is rotated or deleted stays masked until Nova restarts.
    store.events.on('recordChanged', (table, record) => {
      if (table === 'secrets') this.#learn(record as SealedRecord);
    });
  }

  /** Asks for the keys that are still shut. True if one opened. */
  async unlock(): Promise<boolean> {
    const opened = await this.#keyring.unlock();
    if (opened) for (const secret of this.#store.secrets.all()) this.#learn(secret);
    return opened;
  }

  status(): Pick<Overview, 'secretProtection' | 'secretProblem'> {
    const { secrets, signIns, webhooks } = this.#store;
    const locked = [...secrets.all(), ...signIns.all(), ...webhooks.all()].find((record) =>
      this.isLocked(record),
    );
    return {
      secretProtection: this.#keyring.protection,
      secretProblem: locked ? this.#keyring.whyShut(locked.sealed) : null,
    };
  }

  isLocked({ sealed }: SealedRecord): boolean {
    return this.#keyring.whyShut(sealed) !== null;
  }

  seal(text: string): Promise<string> {
    return this.#keyring.seal(text);
  }

  unseal(sealed: string): string {
    return this.#keyring.unseal(sealed);
  }

  reveal(value: TextOrSecret): string {
    if (typeof value === 'string') return value;
    const secret = this.#store.secrets.get(value.secretId);
    if (!secret)
      throw new NovaError(
        'secret_not_found',
        'A secret that this source needs is gone. Choose another for it in Nova.',
      );
    return this.#valueOf(secret);
  }

  conceal(workspaceId: string, value: string): void {
    const masker = this.#maskers.get(workspaceId) ?? new Masker();
    this.#maskers.set(workspaceId, masker);
    masker.add(value);
  }

  mask(workspaceId: string, text: string): string {
    return this.#maskers.get(workspaceId)?.mask(text) ?? text;
  }

  loadSignIn(sourceId: string): JsonObject | undefined {
    const signIn = this.#store.signIns.get(sourceId);
    return signIn && (JSON.parse(this.#valueOf(signIn)) as JsonObject);
  }

  async saveSignIn(
    { id, workspaceId }: { id: string; workspaceId: string },
    state: JsonObject | undefined,
  ): Promise<void> {
    if (!state) return this.#store.signIns.delete(id);
    const sealed = await this.seal(JSON.stringify(state));
    if (this.#store.sources.get(id)) this.#store.signIns.put({ id, workspaceId, sealed });
  }

  #learn(secret: SealedRecord): void {
    if (!this.isLocked(secret)) this.conceal(secret.workspaceId, this.#valueOf(secret));
  }

  #valueOf(record: SealedRecord): string {
    const value = this.#values.get(record) ?? this.unseal(record.sealed);
    this.#values.set(record, value);
    return value;
  }
}
