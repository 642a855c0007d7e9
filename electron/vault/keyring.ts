import type { Overview } from '../../shared/contract/settings.ts';
import { messageOf, NovaError } from '../../shared/errors.ts';
import { newId } from '../platform/ids.ts';
import type { Keychain } from '../platform/keychain.ts';
import { backedUpKeys } from '../store/backups.ts';
import type { Protector, VaultKeyRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { decrypt, encrypt, newKey } from './cipher.ts';
import { keyFileKeychain, masterKeyKeychain } from './fallback-keychains.ts';

export interface KeyOptions {
  dataDir: string;
  masterKey?: string | undefined;
  keychain?: Keychain | undefined;
  /** With no master key and no keychain, wait for the `allowKeyFile` setting before using a key file. */
  askBeforeKeyFile?: boolean | undefined;
}

const KEY_IN_BASE64 = /^[A-Za-z\d+/]{43}=$/;

const unlockAdvice: Record<Protector, string> = {
  keychain:
    'The system keychain is locked, has changed or is not available. Unlock it, or enter the secrets again.',
  'master-key':
    'NOVA_MASTER_KEY is missing or is not the one that they were stored under. Start Nova with that one.',
  'key-file':
    'The file secrets.key in the data folder is missing or has changed. Put it back, or enter the secrets again.',
};

/**
 * The random keys that encrypt secrets. Each is stored wrapped by a protector: the keychain, the master key or a key
 * file. A key that cannot be unwrapped is kept, so its secrets open again when the protector is back. Meanwhile, new
 * secrets get a new key.
 */
export class Keyring {
  readonly #store: Store;
  readonly #dataDir: string;
  readonly #keychains: Partial<Record<Protector, Keychain>> & { 'key-file': Keychain };
  readonly #askBeforeKeyFile: boolean;
  readonly #unlocked = new Map<string, Buffer>();
  #preferred: Protector;
  #findingKey: Promise<string> | undefined;

  constructor(store: Store, { dataDir, masterKey, keychain, askBeforeKeyFile = false }: KeyOptions) {
    this.#store = store;
    this.#dataDir = dataDir;
    this.#keychains = {
      'master-key': masterKey ? masterKeyKeychain(masterKey) : undefined,
      keychain,
      'key-file': keyFileKeychain(dataDir, () =>
        store.vaultKeys.all().some(({ protector }) => protector === 'key-file'),
      ),
    };
    this.#preferred =
      (['master-key', 'keychain'] as const).find((name) => this.#keychains[name]) ?? 'key-file';
    this.#askBeforeKeyFile = askBeforeKeyFile;
  }

  /** Tries to unwrap every key that is still locked. True if at least one was unlocked. */
  async unlock(): Promise<boolean> {
    const before = this.#unlocked.size;
    for (const record of this.#store.vaultKeys.all()) {
      if (this.#unlocked.has(record.id)) continue;
      // If this fails the key stays locked, and `whyLocked` says so for each secret that needs it.
      const key = (await this.#unwrap(record)) ?? (await this.#unwrapBackedUp(record));
      if (key) this.#unlocked.set(record.id, Buffer.from(key, 'base64'));
    }
    return this.#unlocked.size > before;
  }

  /** The protector that a newly stored secret would get. */
  get protection(): Overview['secretProtection'] {
    const needsConsent =
      this.#preferred === 'key-file' && this.#askBeforeKeyFile && !this.#store.settings().allowKeyFile;
    return needsConsent ? 'none' : this.#preferred;
  }

  /** The message to show if the text's key is stored but locked. Otherwise null. */
  whyLocked(sealed: string): string | null {
    const keyId = keyIdOf(sealed);
    const protector = this.#store.vaultKeys.get(keyId)?.protector;
    if (!protector || this.#unlocked.has(keyId)) return null;
    return `Nova cannot open its stored secrets; none has been lost. ${unlockAdvice[protector]}`;
  }

  async seal(text: string): Promise<string> {
    const keyId = await (this.#findingKey ??= this.#currentKeyId().finally(
      () => (this.#findingKey = undefined),
    ));
    return `${keyId}.${encrypt(this.#key(keyId), text).toString('base64')}`;
  }

  /** Throws `secrets_locked` if the text's key is locked. Any other failure is reported as damage. */
  unseal(sealed: string): string {
    const locked = this.whyLocked(sealed);
    if (locked) throw new NovaError('secrets_locked', locked, { may_have_run: false });
    const keyId = keyIdOf(sealed);
    try {
      return decrypt(this.#key(keyId), Buffer.from(sealed.slice(keyId.length + 1), 'base64'));
    } catch {
      this.#store.reportDamaged(sealed);
      throw new NovaError(
        'storage_unavailable',
        'A stored secret is damaged. Enter it again, or restart Nova to be offered its latest backup.',
        { may_have_run: false },
      );
    }
  }

  async #unwrap({ protector, wrapped }: VaultKeyRecord): Promise<string | undefined> {
    const key = await this.#keychains[protector]
      ?.unwrap(Buffer.from(wrapped, 'base64'))
      .catch(() => undefined);
    // Chromium's cipher checks only the padding, so about one wrong keychain in 256 gives noise instead of failing.
    return key !== undefined && KEY_IN_BASE64.test(key) ? key : undefined;
  }

  /**
   * A damaged key fails just like one whose keychain has changed. But a stored key is never rewritten,
   * so if a backup has a different copy that does unwrap, the stored one is damaged.
   */
  async #unwrapBackedUp({ id, wrapped }: VaultKeyRecord): Promise<string | undefined> {
    for (const copy of backedUpKeys(this.#dataDir)) {
      const key = copy.id === id && copy.wrapped !== wrapped && (await this.#unwrap(copy));
      if (!key) continue;
      this.#store.reportDamaged(wrapped);
      return key;
    }
    return undefined;
  }

  #key(keyId: string): Buffer {
    const key = this.#unlocked.get(keyId);
    if (!key) throw new Error('There is no such key.');
    return key;
  }

  async #currentKeyId(): Promise<string> {
    const ofProtector = this.#store.vaultKeys.all().filter(({ protector }) => protector === this.#preferred);
    const usable = ofProtector.find(({ id }) => this.#unlocked.has(id));
    if (usable) return usable.id;
    try {
      return await this.#createKey();
    } catch (error) {
      if (error instanceof NovaError) throw error;
      const cause = `Nova cannot protect a new secret: ${messageOf(error)}.`;
      if (this.#preferred === 'key-file')
        throw new NovaError('storage_unavailable', `${cause} Its disk may be full or read-only.`);
      if (ofProtector.length > 0 || !this.#askBeforeKeyFile)
        throw new NovaError('secrets_locked', `${cause} Unlock the keychain and try again.`);
      // Linux desktops report a keychain even when none is installed. If it has never worked, use the key file.
      this.#preferred = 'key-file';
      return this.#currentKeyId();
    }
  }

  async #createKey(): Promise<string> {
    if (this.protection === 'none') {
      throw new NovaError(
        'key_file_consent_required',
        'No keychain answers on this computer, so the key for secrets would lie in a file that your own programs can read. ' +
          "Allow that in Nova's window (the allowKeyFile setting), or install or unlock a keychain and restart Nova.",
      );
    }
    const key = newKey();
    const protector = this.#preferred;
    const wrapped = await (this.#keychains[protector] ?? this.#keychains['key-file']).wrap(
      key.toString('base64'),
    );
    const { id } = this.#store.vaultKeys.put({
      id: newId('key'),
      protector,
      wrapped: wrapped.toString('base64'),
    });
    this.#unlocked.set(id, key);
    return id;
  }
}

function keyIdOf(sealed: string): string {
  return sealed.split('.', 1)[0] ?? '';
}
