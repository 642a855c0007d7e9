import { vi } from 'vitest';

/** Long enough for a busy computer, and short enough to fail with its own message before the test times out. */
export const patiently = { timeout: 25_000 };

export const eventually = <Value>(check: () => Value | Promise<Value>) => vi.waitFor(check, patiently);
