/** The OS's protection for one small key. Either method may reject, as when the keychain is locked. */
export interface Keychain {
  wrap(key: string): Promise<Buffer>;
  unwrap(wrapped: Buffer): Promise<string>;
}
