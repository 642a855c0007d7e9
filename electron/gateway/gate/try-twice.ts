import { NovaError } from '../../../shared/errors.ts';
import { TryAgain, withMayHaveRun } from '../../sources/failures.ts';

/** Runs `tryOnce`, and runs it one more time if it throws `TryAgain`. */
export async function tryTwice<Result>(tryOnce: (isLastTry: boolean) => Promise<Result>): Promise<Result> {
  try {
    return await tryOnce(false);
  } catch (first) {
    if (!(first instanceof TryAgain)) throw first;
    return tryOnce(true).catch((second: unknown) => {
      // If the first try may have run (a read that was cut off), the second try's error must say so too.
      throw first.detail.may_have_run && second instanceof NovaError ? withMayHaveRun(second, true) : second;
    });
  }
}
