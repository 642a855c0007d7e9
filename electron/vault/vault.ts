import type { Overview } from '../../shared/contract/settings.ts';
import type { TextOrSecret } from '../../shared/contract/sources.ts';
import { NovaError } from '../../shared/errors.ts';
import { mapStrings, type JsonObject } from '../../shared/json.ts';
import { urlsOf } from '../sources/kinds/source-urls.ts';
import type { Credentials, SourceRecord } from '../sources/types.ts';
import type { SealedRecord, WebhookRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { Keyring, type KeyOptions } from './keyring.ts';
import { Masker, type TextKind } from './masker.ts';

/** A pasted value often brings a space or a line break with it. One of several lines is a file, and stays whole. */
function withoutStraySpace(value: string): string {
  const trimmed = value.trim().replaceAll(/^\u200b|\u200b$/g, '');
  return trimmed.includes('\n') ? value : trimmed;
}

/** Encrypts and decrypts secrets, and masks them in text. No other part holds the keys. */
export class Vault implements Credentials {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #values = new WeakMap<SealedRecord, string>();
  /** One for each workspace. With a shared one, an assistant could test guesses at another workspace's secrets. */
  readonly #maskers = new Map<string, Masker>();

  constructor(store: Store, options: KeyOptions) {
    this.#store = store;
    this.#keyring = new Keyring(store, options);
    // A value that is rotated or deleted stays masked until Nova restarts.
    store.events.on('recordChanged', (table, record) => {
      if (table === 'secrets') this.#learn(record as SealedRecord);
      if (table === 'sources' || table === 'webhooks')
        this.#learnUrls(record as SourceRecord | WebhookRecord);
    });
    for (const record of [...store.sources.all(), ...store.webhooks.all()]) this.#learnUrls(record);
  }

  /** Tries to unlock the locked keys, then decrypts every record to detect damage. True if any key was unlocked. */
  async unlock(): Promise<boolean> {
    const opened = await this.#keyring.unlock();
    for (const secret of this.#store.secrets.all()) this.#learn(secret);
    const { signIns, webhooks, phones } = this.#store;
    const configBackups = this.#store.records('assistant_backups');
    for (const record of [...signIns.all(), ...webhooks.all(), ...phones.all(), ...configBackups.all()])
      this.#tryUnseal(record);
    return opened;
  }

  status(): Pick<Overview, 'secretProtection' | 'secretProblem'> {
    const { secrets, signIns, webhooks, phones } = this.#store;
    const locked = [...secrets.all(), ...signIns.all(), ...webhooks.all(), ...phones.all()].find((record) =>
      this.isLocked(record),
    );
    return {
      secretProtection: this.#keyring.protection,
      secretProblem: locked ? this.#keyring.whyLocked(locked.sealed) : null,
    };
  }

  isLocked({ sealed }: SealedRecord): boolean {
    return this.#keyring.whyLocked(sealed) !== null;
  }

  seal(text: string): Promise<string> {
    return this.#keyring.seal(text);
  }

  unseal(sealed: string): string {
    return this.#keyring.unseal(sealed);
  }

  reveal(value: TextOrSecret, { exactly = false } = {}): string {
    if (typeof value === 'string') return value;
    const secret = this.#store.secrets.get(value.secretId);
    if (!secret)
      throw new NovaError(
        'secret_not_found',
        'A secret that this source needs is gone. Choose another for it in Nova.',
      );
    return exactly ? this.#valueOf(secret) : withoutStraySpace(this.#valueOf(secret));
  }

  conceal(workspaceId: string, value: string): void {
    this.#maskerOf(workspaceId).add(value);
  }

  mask(workspaceId: string, text: string, kind?: TextKind): string {
    return this.#maskers.get(workspaceId)?.mask(text, kind) ?? text;
  }

  maskJson<Value>(workspaceId: string, value: Value): Value {
    return mapStrings(value, (text) => this.mask(workspaceId, text));
  }

  /** For text that belongs to no one workspace and goes to no assistant, such as Nova's own log. */
  maskEverywhere(text: string): string {
    return this.#maskers.values().reduce((masked, masker) => masker.mask(masked), text);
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

  #maskerOf(workspaceId: string): Masker {
    const masker = this.#maskers.get(workspaceId) ?? new Masker();
    this.#maskers.set(workspaceId, masker);
    return masker;
  }

  #learnUrls(record: SourceRecord | WebhookRecord): void {
    const urls = 'kind' in record ? urlsOf(record).map(([, url]) => url) : [record.url];
    for (const url of urls) this.#maskerOf(record.workspaceId).addCredentialsOf(url);
  }

  #learn(secret: SealedRecord): void {
    const value = this.#tryUnseal(secret);
    if (value !== undefined) this.conceal(secret.workspaceId, value);
  }

  /** Undefined if the value is locked or damaged. The keyring has reported any damage. */
  #tryUnseal({ sealed }: { sealed: string }): string | undefined {
    try {
      return this.unseal(sealed);
    } catch {
      return undefined;
    }
  }

  #valueOf(record: SealedRecord): string {
    const value = this.#values.get(record) ?? this.unseal(record.sealed);
    this.#values.set(record, value);
    return value;
  }
}
