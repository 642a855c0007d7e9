import { describe, expect, test } from 'vitest';
import { retryWhileHeld, retryWhileHeldSync } from './held-files.ts';

const WAITS_MS = [1, 1];

function failingWith(...codes: string[]) {
  return () => {
    const code = codes.shift();
    if (code) throw Object.assign(new Error(code), { code });
    return 'moved';
  };
}

describe.each([
  ['waiting', (work: () => string) => retryWhileHeld(async () => work(), WAITS_MS)],
  ['blocking', async (work: () => string) => retryWhileHeldSync(work, WAITS_MS)],
])('%s', (_kind, retry) => {
  test('goes on once the file is let go', async () => {
    expect(await retry(failingWith('EPERM', 'EBUSY'))).toBe('moved');
  });

  test('gives up with the last error', async () => {
    await expect(retry(failingWith('EPERM', 'EPERM', 'EBUSY'))).rejects.toThrow('EBUSY');
  });

  test('does not repeat after any other error', async () => {
    await expect(retry(failingWith('ENOSPC'))).rejects.toThrow('ENOSPC');
  });
});
