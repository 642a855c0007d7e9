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
  readonly #keychains: Partial<Record<Protector, Keychain>>;
  readonly #preferred: Protector;
  readonly #wrapper: Keychain;
  readonly #askBeforeKeyFile: boolean;
  readonly #open = new Map<string, Buffer>();
  #creating: Promise<string> | undefined;

  constructor(store: Store, { dataDir, masterKey, keychain, askBeforeKeyFile = false }: KeyOptions) {
    this.#store = store;
    const fromMasterKey = masterKey ? masterKeyKeychain(masterKey) : undefined;
    const fromFile = keyFileKeychain(join(dataDir, 'secrets.key'));
    this.#keychains = { 'master-key': fromMasterKey, keychain, 'key-file': fromFile };
    this.#preferred =
      (['master-key', 'keychain'] as const).find((name) => this.#keychains[name]) ?? 'key-file';
    this.#wrapper = fromMasterKey ?? keychain ?? fromFile;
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
    const keyId =
      this.#currentKeyId() ??
      (await (this.#creating ??= this.#createKey().finally(() => (this.#creating = undefined))));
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

  #currentKeyId(): string | undefined {
    return this.#store.vaultKeys
      .all()
      .find(({ id, protector }) => protector === this.#preferred && this.#open.has(id))?.id;
  }

  async #createKey(): Promise<string> {
    if (this.protection === 'none') {
      throw new NovaError(
        'key_file_consent_required',
        'This computer has no keychain, so the key for secrets would lie in a file that your own programs can read. ' +
          "Allow that in Nova's window (the allowKeyFile setting), or install a keychain.",
      );
    }
    const key = newKey();
    const wrapped = await this.#wrapper.wrap(key.toString('base64')).catch((error: unknown) => {
      const cause = `Nova cannot protect a new secret: ${messageOf(error)}.`;
      throw this.#preferred === 'key-file'
        ? new NovaError('storage_unavailable', `${cause} Its disk may be full or read-only.`)
        : new NovaError('secrets_locked', `${cause} Unlock the keychain and try again.`);
    });
    const { id } = this.#store.vaultKeys.put({
      id: newId('key'),
      protector: this.#preferred,
      wrapped: wrapped.toString('base64'),
    });
    this.#open.set(id, key);
    return id;
  }
}

function keyIdOf(sealed: string): string {
  return sealed.split('.', 1)[0] ?? '';
}
