import { safeStorage } from 'electron';
import type { Keychain } from '../platform/keychain.ts';

/** On Linux, what Chromium encrypts under its built-in, public password starts with this. */
const UNPROTECTED = 'v10';

/** Electron 41 has only the synchronous methods, and 45 deprecates them. */
const hasAsyncMethods = (): boolean => typeof safeStorage.encryptStringAsync === 'function';

async function encrypt(text: string): Promise<Buffer | false> {
  if (!hasAsyncMethods()) return safeStorage.isEncryptionAvailable() && safeStorage.encryptString(text);
  return (await safeStorage.isAsyncEncryptionAvailable()) && safeStorage.encryptStringAsync(text);
}

/** The OS's keychain, or nothing if Chromium would fall back to its built-in, public password. */
export function systemKeychain(): Keychain | undefined {
  const isLinux = process.platform === 'linux';
  if (isLinux && safeStorage.getSelectedStorageBackend() === 'basic_text') return undefined;
  return {
    async wrap(key) {
      const wrapped = await encrypt(key);
      if (wrapped && !(isLinux && wrapped.toString('latin1').startsWith(UNPROTECTED))) return wrapped;
      throw new Error('the keychain did not answer, and is asked again when Nova restarts');
    },
    async unwrap(wrapped) {
      return hasAsyncMethods()
        ? (await safeStorage.decryptStringAsync(wrapped)).result
        : safeStorage.decryptString(wrapped);
    },
  };
}
