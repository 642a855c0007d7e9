import { describe, expect, test } from 'vitest';
import { floods } from './floods/all.ts';
import { withstand } from './floods/scene.ts';

describe(
  'under a memory cap, a second assistant is answered all through this from',
  { timeout: 240_000 },
  () => {
    test.each(floods)('%s', async (_name, flood) => {
      expect((await withstand(flood)).answered).toBeGreaterThan(0);
    });
  },
);
