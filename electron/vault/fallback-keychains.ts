import { randomBytes, scrypt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import writeAtomically from 'write-file-atomic';
import type { Keychain } from '../platform/keychain.ts';
import { decrypt, encrypt, newKey } from './cipher.ts';

/** What protects the vault's key where there is no OS keychain. */

const SALT_BYTES = 16;
const deriveKey = promisify<string, Buffer, number, Buffer>(scrypt);

export function masterKeyKeychain(masterKey: string): Keychain {
  return {
    async wrap(key) {
      const salt = randomBytes(SALT_BYTES);
      return Buffer.concat([salt, encrypt(await deriveKey(masterKey, salt, 32), key)]);
    },
    async unwrap(wrapped) {
      return decrypt(
        await deriveKey(masterKey, wrapped.subarray(0, SALT_BYTES), 32),
        wrapped.subarray(SALT_BYTES),
      );
    },
  };
}

export function keyFileKeychain(file: string): Keychain {
  const read = async (): Promise<Buffer> => Buffer.from(await readFile(file, 'utf8'), 'base64');
  return {
    async wrap(key) {
      if (!existsSync(file)) await writeAtomically(file, newKey().toString('base64'), { mode: 0o600 });
      return encrypt(await read(), key);
    },
    unwrap: async (wrapped) => decrypt(await read(), wrapped),
  };
}
