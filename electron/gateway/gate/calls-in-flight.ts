import { limits } from '../../../shared/limits.ts';
import { Allowance } from '../../platform/allowance.ts';
import * as refuse from '../call/refusals.ts';

/** Limits how many calls each connection runs at once, and the size of their arguments. */
export class CallsInFlight extends Allowance {
  constructor() {
    super({ count: limits.callsInFlight, bytes: limits.heldBytes }, refuse.tooManyAtOnce);
  }
}
