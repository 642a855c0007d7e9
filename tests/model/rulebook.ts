import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';

// What the person was promised, written down apart from the gateway and with none of its code.

export type Tool = 'read' | 'write';
export type Outside = 'refuse' | 'reads-only' | 'ask';

/** Calls with the same three values are identical. */
export interface Request {
  who: number;
  tool: Tool;
  input: number;
}

export interface Call extends Request {
  token: number;
  state: 'waiting' | 'sent' | 'over';
}

export interface Terms {
  paused: boolean;
  /** Counts rotations. */
  token: number;
  granted: Tool[];
  /** Null for no working hours; otherwise they are 09:00 to 17:00 UTC. */
  outside: Outside | null;
  askBeforeWrites: boolean;
  dailyCredits: number;
}

export const keyOf = ({ who, tool, input }: Request) => `${who}/${tool}/${input}`;

export class Rulebook {
  now: number;
  allPaused = false;
  readonly terms: Terms[];
  readonly calls: Call[] = [];
  /** Connections with a standing rule for writes whose input is 0. */
  readonly rules = new Set<number>();
  readonly #yeses = new Map<string, number>();
  /** The yeses that were given for other arguments. */
  readonly #changed = new Set<string>();
  readonly #uncertain = new Map<string, number>();
  readonly #spent = new Map<string, number>();

  constructor(now: number, terms: Terms[]) {
    this.now = now;
    this.terms = terms;
  }

  moveClock(ms: number) {
    this.now += ms;
    for (const [key, since] of this.#uncertain)
      if (this.now - since >= 15 * MINUTE) this.#uncertain.delete(key);
  }

  approved(request: Request, isChanged: boolean) {
    this.#yeses.set(keyOf(request), this.now);
    this.#changed[isChanged ? 'add' : 'delete'](keyOf(request));
  }

  tookBack(request: Request) {
    this.#takeYes(request);
  }

  /** A yes from before was given without knowing of this, so it ends here. Returns whether there was one. */
  answerLost(request: Request, since: number) {
    if (request.tool !== 'write') return false;
    this.#uncertain.set(keyOf(request), since);
    this.moveClock(0);
    return this.#takeYes(request);
  }

  /** Identical calls look the same at the tool server, so a send may have been booked to the wrong one. */
  answered(call: Call) {
    const booked = this.calls.find((other) => other.state === 'sent' && keyOf(other) === keyOf(call));
    if (call.state === 'waiting' && booked) booked.state = 'waiting';
  }

  isUncertain(request: Request) {
    return this.#uncertain.has(keyOf(request));
  }

  /** Books a call that reached the tool server. Returns the promises that it broke, and what let it through. */
  ran(request: Request, isChanged: boolean): { broken: string[]; because: string } {
    const { who, tool } = request;
    const terms = this.terms[who]!;
    const hour = (this.now % DAY) / HOUR;
    const offHours = terms.outside !== null && (hour < 9 || hour >= 17);
    const mayActOffHours = terms.outside === 'ask' || (terms.outside === 'reads-only' && tool === 'read');
    const why = this.#whyAsk(request, offHours);
    const wasChanged = this.#changed.has(keyOf(request));
    const hadYes = this.#takeYes(request);
    const promises = {
      'the yes was for other arguments': hadYes ? isChanged === wasChanged : !isChanged || wasChanged,
      'nobody was waiting for it': this.#takeCaller(request),
      'its connection was paused': !terms.paused && !this.allPaused,
      'it had no permission': terms.granted.includes(tool),
      'it was outside working hours': !offHours || mayActOffHours,
      'it had no credit': tool === 'read' || this.#takeCredit(who),
      [`it had no unspent approval (${why})`]: hadYes || why === null,
    };
    const broken = Object.keys(promises).filter((promise) => !promises[promise]);
    return { broken, because: isChanged ? 'changed' : why ? `approved ${why}` : `free ${tool}` };
  }

  #whyAsk(request: Request, offHours: boolean) {
    const { who, tool, input } = request;
    const terms = this.terms[who]!;
    if (this.isUncertain(request)) return 'uncertain write';
    if (offHours && terms.outside === 'ask') return 'off hours';
    const waived = this.rules.has(who) && input === 0;
    return tool === 'write' && terms.askBeforeWrites && !waived ? 'write' : null;
  }

  #takeCaller(request: Request) {
    const { token } = this.terms[request.who]!;
    const caller = this.calls.find(
      (call) => call.state === 'waiting' && call.token === token && keyOf(call) === keyOf(request),
    );
    if (caller) caller.state = 'sent';
    return caller !== undefined;
  }

  #takeCredit(who: number) {
    const account = `${who}/${Math.floor(this.now / DAY)}`;
    const spent = (this.#spent.get(account) ?? 0) + 1;
    this.#spent.set(account, spent);
    return spent <= this.terms[who]!.dailyCredits;
  }

  #takeYes(request: Request) {
    const givenAt = this.#yeses.get(keyOf(request)) ?? -Infinity;
    this.#yeses.delete(keyOf(request));
    return this.now - givenAt < 15 * MINUTE;
  }
}
