import { randomBytes, scrypt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import writeAtomically from 'write-file-atomic';
import { retryWhileHeld } from '../../shared/held-files.ts';
import { newId } from '../platform/ids.ts';
import type { Keychain } from '../platform/keychain.ts';
import { decrypt, encrypt, newKey } from './cipher.ts';

/** What protects the vault's key where there is no OS keychain. */

const SALT_BYTES = 16;
const FIRST_KEY_FILE = 'secrets.key';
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

/**
 * Each key gets a file of its own. If the first file was lost, the person may yet put it back, and must not
 * overwrite a later one by that.
 */
export function keyFileKeychain(folder: string, hasKeys: () => boolean): Keychain {
  const read = async (name: string): Promise<Buffer> =>
    Buffer.from(await readFile(join(folder, name), 'utf8'), 'base64');
  return {
    async wrap(key) {
      const isFirst = !hasKeys() && !existsSync(join(folder, FIRST_KEY_FILE));
      const name = isFirst ? FIRST_KEY_FILE : `${newId('secrets')}.key`;
      await retryWhileHeld(() =>
        writeAtomically(join(folder, name), newKey().toString('base64'), { mode: 0o600 }),
      );
      return encrypt(await read(name), key);
    },
    async unwrap(wrapped) {
      const names = (await readdir(folder)).filter((name) => /^secrets.*\.key$/.test(name));
      return Promise.any(names.map(async (name) => decrypt(await read(name), wrapped)));
    },
  };
}
