import { MINUTE } from '../../shared/limits.ts';

// The promises about plans, the person's own runs and the phone, written down with none of the gateway's code.

/** What an assistant can ask for, with its number of steps. One step is a plain call. */
export const WORKS = { call: 1, otherCall: 1, plan: 3, otherPlan: 2 };
export type Work = keyof typeof WORKS;

/** As it arrives at the tool server. */
export interface Send {
  work: Work;
  step: number;
  isChanged?: boolean;
}

/** Leave to send these steps, in this order, once. */
interface Leave {
  work: Work;
  left: number[];
  isChanged: boolean;
  hasBegun: boolean;
}

export interface Yes extends Leave {
  approvalId: string;
  givenAt: number;
  /** Otherwise it may go only while an assistant is asking for it. */
  isForNovaToRun: boolean;
}

export const stepsOf = (work: Work) => Array.from({ length: WORKS[work] }, (_, at) => at + 1);

export class Ledger {
  now = 0;
  isPaused = false;
  /** A standing rule allows `call` and `otherPlan`. */
  allows = false;
  /** A standing rule denies `otherCall` and the second step of `plan`. */
  denies = false;
  readonly yeses = new Set<Yes>();
  /** One for each call of an assistant that is still open. It is leave only under the rule that allows. */
  readonly asks = new Set<Leave>();
  /** The leave that each running send went under. */
  readonly #under = new WeakMap<Send, Leave>();

  ask(work: Work) {
    const ask = { work, left: stepsOf(work), isChanged: false, hasBegun: false };
    this.asks.add(ask);
    return ask;
  }

  /** A plan goes no further than its first failure. */
  failed(send: Send) {
    this.#under.get(send)?.left.splice(0);
  }

  /** Whatever had begun is never resumed, and no assistant is asking any more. */
  crashed() {
    this.asks.clear();
    for (const yes of this.yeses) if (yes.hasBegun) this.yeses.delete(yes);
  }

  /** Books a send. Returns the promises that it broke, and what let it through. */
  ran(send: Send): { broken: string[]; because: string } {
    const { work, step, isChanged = false } = send;
    const fits = (leave: Leave) =>
      leave.work === work && leave.left[0] === step && leave.isChanged === isChanged;
    const isAsked = [...this.asks].some((ask) => ask.work === work);
    const isLive = (yes: Yes) =>
      yes.hasBegun || (this.now - yes.givenAt < 15 * MINUTE && (yes.isForNovaToRun || isAsked));
    const isAllowed = this.allows && (work === 'call' || work === 'otherPlan');
    const candidates: Leave[] = [...[...this.yeses].filter(isLive), ...(isAllowed ? this.asks : [])].filter(
      fits,
    );
    const leave = candidates.find(({ hasBegun }) => hasBegun) ?? candidates[0];
    if (leave) {
      leave.left.shift();
      leave.hasBegun = true;
      this.#under.set(send, leave);
    }
    const promises = {
      'it had no unspent yes': leave !== undefined,
      'everything was paused': !this.isPaused,
      'a rule denied it': !this.denies || !(work === 'otherCall' || (work === 'plan' && step === 2)),
    };
    const yes = [...this.yeses].find((it) => it === leave);
    const what = isChanged ? 'changed call' : WORKS[work] > 1 ? 'step' : 'call';
    return {
      broken: Object.keys(promises).filter((promise) => !promises[promise]),
      because: `${what} ${!yes ? 'under a rule' : isAsked ? 'for its assistant' : 'run by Nova'}`,
    };
  }
}
