import { join } from 'node:path';
import type { Overview } from '../../../shared/contract/settings.ts';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { newId } from '../../platform/ids.ts';
import type { Keychain } from '../../platform/keychain.ts';
import type { Protector } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import { decrypt, encrypt, newKey } from './cipher.ts';
import { keyFileKeychain, masterKeyKeychain } from './stand-ins.ts';

export interface KeyOptions {
  dataDir: string;
  masterKey?: string | undefined;
  keychain?: Keychain | undefined;
  /** With neither of the two, wait for the `allowKeyFile` setting before using a key file. */
  askBeforeKeyFile?: boolean | undefined;
}

const whyLocked: Record<Protector, string> = {
  keychain:
    'The system keychain is locked, has changed or is not available. Unlock it, or enter the secrets again.',
  'master-key':
    'NOVA_MASTER_KEY is missing or is not the one that they were stored under. Start Nova with that one.',
  'key-file':
    'The file secrets.key in the data folder is missing or has changed. Put it back, or enter the secrets again.',
};

/**
 * The random keys that encrypt secrets, each wrapped by a protector. A key that cannot be unwrapped is
 * never replaced: new secrets get a new key, and the old ones open again when their protector is back.
 */
export class Keyring {
  readonly #store: Store;
  readonly #keychains: Partial<Record<Protector, Keychain>> & { 'key-file': Keychain };
  readonly #askBeforeKeyFile: boolean;
  readonly #open = new Map<string, Buffer>();
  #preferred: Protector;
  #choosing: Promise<string> | undefined;

  constructor(store: Store, { dataDir, masterKey, keychain, askBeforeKeyFile = false }: KeyOptions) {
    this.#store = store;
    this.#keychains = {
      'master-key': masterKey ? masterKeyKeychain(masterKey) : undefined,
      keychain,
      'key-file': keyFileKeychain(join(dataDir, 'secrets.key')),
    };
    this.#preferred =
      (['master-key', 'keychain'] as const).find((name) => this.#keychains[name]) ?? 'key-file';
    this.#askBeforeKeyFile = askBeforeKeyFile;
  }

  /** Tries every key that is still shut. True if one opened. */
  async unlock(): Promise<boolean> {
    const before = this.#open.size;
    for (const { id, protector, wrapped } of this.#store.vaultKeys.all()) {
      if (this.#open.has(id)) continue;
      // A refusal leaves the key shut, which `whyShut` reports for each secret that needs it.
      const key = await this.#keychains[protector]
        ?.unwrap(Buffer.from(wrapped, 'base64'))
        .catch(() => undefined);
      if (key) this.#open.set(id, Buffer.from(key, 'base64'));
    }
    return this.#open.size > before;
  }

  /** What protects the next secret. */
  get protection(): Overview['secretProtection'] {
    const unasked =
      this.#preferred === 'key-file' && this.#askBeforeKeyFile && !this.#store.settings().allowKeyFile;
    return unasked ? 'none' : this.#preferred;
  }

  /** Null when the text can be unsealed. */
  whyShut(sealed: string): string | null {
    const keyId = keyIdOf(sealed);
    if (this.#open.has(keyId)) return null;
    const protector = this.#store.vaultKeys.get(keyId)?.protector ?? this.#preferred;
    return `Nova cannot open its stored secrets; none has been lost. ${whyLocked[protector]}`;
  }

  async seal(text: string): Promise<string> {
    const keyId = await (this.#choosing ??= this.#currentKeyId().finally(() => (this.#choosing = undefined)));
    return `${keyId}.${encrypt(this.#key(keyId), text).toString('base64')}`;
  }

  unseal(sealed: string): string {
    const keyId = keyIdOf(sealed);
    return decrypt(this.#key(keyId), Buffer.from(sealed.slice(keyId.length + 1), 'base64'));
  }

  #key(keyId: string): Buffer {
    const key = this.#open.get(keyId);
    if (!key) throw new NovaError('secrets_locked', this.whyShut(keyId) ?? '', { may_have_run: false });
    return key;
  }

  async #currentKeyId(): Promise<string> {
    const ofProtector = this.#store.vaultKeys.all().filter(({ protector }) => protector === this.#preferred);
    const usable = ofProtector.find(({ id }) => this.#open.has(id));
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
      // Linux desktops name a keychain whether or not one is installed. One that has never answered counts as none.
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
    this.#open.set(id, key);
    return id;
  }
}

function keyIdOf(sealed: string): string {
  return sealed.split('.', 1)[0] ?? '';
}
