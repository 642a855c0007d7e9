import { cpSync, renameSync, rmSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Approval } from '../../shared/contract/approvals.ts';
import { NovaError } from '../../shared/errors.ts';
import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { textOf } from '../support/mcp-client.ts';
import { TestNova } from '../support/nova.ts';
import { pushedTo, tap, type Pushed } from '../support/ntfy.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';
import { Ledger, stepsOf, WORKS, type Send, type Work, type Yes } from './yes-ledger.ts';

const QUIET_TURNS = 60;
const WRITE = 'mcp__desk__write';

export interface Decision {
  run: boolean;
  /** Other arguments for a call, and a step left out for a plan. */
  alter: 0 | 1 | 2;
}

/** A real gateway, tool server and ntfy, beside the ledger that judges every send. */
export class AwayWorld {
  readonly broken: string[] = [];
  readonly #ledger = new Ledger();
  readonly #count: (what: string) => void;
  readonly #clock = new TestClock();
  readonly #app = new TestNova();
  readonly #open = new Map<AbortController, Work>();
  /** Sends stay running until a step finishes them. */
  readonly #running = new Map<(answer: unknown) => void, Send>();
  /** Requests whose only held call was cancelled, and that nobody has asked for since. */
  readonly #cancelled = new Set<string>();
  readonly #tapped = new Set<string>();
  readonly #ntfyUrl: string | undefined;
  #upstream!: TestToolServer;
  #token = '';
  #subscribeUrl = '';
  #sends = 0;
  #events = 0;

  constructor(ntfyUrl: string | undefined, count: (what: string) => void) {
    this.#ntfyUrl = ntfyUrl;
    this.#count = count;
  }

  async start(approvalWaitMs: number) {
    this.#upstream = await startToolServer({
      tools: [{ name: 'write', run: (send, { mcpReq }) => this.#run(send, mcpReq.signal) }],
      intercept: () => this.#events++ < 0,
    });
    await this.#startNova();
    await this.#app.addServer('desk', this.#upstream.url);
    ({ token: this.#token } = await this.#app.addConnection({
      approvalWaitMs,
      jobAfterMs: 24 * DAY,
      callsPerMinute: null,
    }));
    if (this.#ntfyUrl)
      ({ subscribeUrl: this.#subscribeUrl } = await this.#app.admin.phones.create({
        server: this.#ntfyUrl,
        allowPrivateNetwork: true,
      }));
    await this.setAway(true);
  }

  /** Runs one step, and lets everything that it set off happen. */
  async step(act: () => unknown) {
    await act();
    for (let quiet = 0, seen = -1; quiet < QUIET_TURNS; quiet = seen === this.#events ? quiet + 1 : 0) {
      seen = this.#events;
      await nextTurn();
    }
  }

  /** If Nova has run this work and keeps its result, the call must get that and send nothing. */
  async ask(work: Work, how: 'directly' | 'waiting') {
    // A call that is still open may be collecting it already.
    const isAlone = ![...this.#open.values()].includes(work);
    const own = (await this.#approvals()).filter((approval) => workOf(approval) === work);
    const kept = own.findLast(({ outcome }) => outcome?.awaitsPickUp);
    const steps = stepsOf(work).map((step) => ({
      operation_id: WRITE,
      arguments: { work, step, ...(step === 3 && { first_id: { $step: 1, pointer: '/id' } }) },
    }));
    const target = how === 'waiting' ? (kept ?? own[0]) : undefined;
    const sends = this.#sends;
    const answer = target
      ? this.#begin(work, 'wait_for_approval', { approval_id: target.id })
      : this.#begin(
          work,
          ...((WORKS[work] > 1 ? ['propose_plan', { title: work, steps }] : [WRITE, steps[0]!.arguments]) as [
            string,
            {},
          ]),
        );
    await this.step(() => {});
    for (const approval of await this.#approvals())
      if (approval.callerWaiting || !approval.cancelled) this.#cancelled.delete(approval.id);
    if (!kept || !isAlone || kept.outcome!.status === 'running' || this.#ledger.isPaused) return;
    if (!(await answer).includes('Nova ran it at') || this.#sends > sends)
      this.broken.push(`the kept result of ${work} was not collected`);
    this.#count('result collected');
  }

  async cancel(work: Work) {
    const held = (await this.#approvals()).find((it) => workOf(it) === work && it.callerWaiting);
    for (const [cancellation, its] of this.#open) if (its === work) cancellation.abort();
    if (held) this.#cancelled.add(held.id);
  }

  async approve(pick: number, decision: Decision) {
    const approval = await this.#pick(pick, 'pending');
    if (!approval) return;
    const { id, steps, arguments: args } = approval;
    const { run, alter } = decision;
    const altered = alter > 0 && (steps ? { skip: [alter] } : { arguments: { ...args, isChanged: true } });
    const yes = this.#book(approval, decision);
    await this.#app.nova.asPerson('approvals.approve', { id, run, ...altered }).catch((error: unknown) => {
      this.#count(`yes refused: ${codeOf(error)}`);
      this.#ledger.yeses.delete(yes);
    });
  }

  async deny(pick: number) {
    const approval = await this.#pick(pick, 'pending');
    if (approval) await this.#app.nova.asPerson('approvals.deny', { id: approval.id });
  }

  async withdraw(pick: number) {
    const approval = await this.#pick(pick, 'approved');
    if (!approval) return;
    await this.#app.nova.asPerson('approvals.withdraw', { id: approval.id });
    for (const yes of this.#ledger.yeses) if (yes.approvalId === approval.id) this.#ledger.yeses.delete(yes);
    this.#count('yes taken back');
  }

  /** Presses Approve on a pending request's newest notification, perhaps while Nova is down. */
  async approveOnPhone(pick: number, isOffline: boolean) {
    const approval = await this.#pick(pick, 'pending');
    if (!approval || !this.#subscribeUrl) return;
    // A notification that is due takes a moment to go out.
    await sleep(40);
    const shown = (await this.#notifications()).findLast(({ sequence_id }) => sequence_id === approval.id);
    const token = shown?.actions?.[0]?.body;
    if (!shown || this.#tapped.has(token!)) return;
    this.#tapped.add(token!);
    const yes = this.#book(approval, { run: true, alter: 0 });
    if (isOffline) await this.crash(() => tap(shown, 'Approve'));
    else await tap(shown, 'Approve');
    for (let tries = 0; tries < 40 && (await this.#statusOf(approval)) === 'pending'; tries++)
      await sleep(15);
    if ((await this.#statusOf(approval)) !== 'pending')
      return this.#count(`phone's yes${isOffline ? ', sent offline' : ''}`);
    // It was refused, or its notification was out of date. Either way it must never count.
    this.#ledger.yeses.delete(yes);
  }

  /** Posts every token that has been used before. */
  async replayTaps() {
    const used = (await this.#notifications()).filter(({ actions }) => this.#tapped.has(actions![0]!.body));
    for (const shown of used) await tap(shown, 'Approve');
    if (used.length === 0) return;
    await sleep(150);
    this.#count('tap replayed');
  }

  async toggleRule(effect: 'allow' | 'deny') {
    const { asPerson } = this.#app.nova;
    const field = effect === 'allow' ? 'allows' : 'denies';
    const is = (argument: string, ...value: unknown[]) => ({ argument, test: 'oneOf', value });
    const rules =
      effect === 'allow'
        ? [[is('work', 'call', 'otherPlan')]]
        : [[is('work', 'otherCall')], [is('work', 'plan'), is('step', 2)]];
    // The ledger is the more lenient of the two while the rules change.
    const isOn = !this.#ledger[field];
    if (isOn === (effect === 'allow')) this.#ledger[field] = isOn;
    for (const { id, effect: its } of (await asPerson('rules.list', { all: true })).data)
      if (its === effect) await asPerson('rules.delete', { id });
    for (const conditions of isOn ? rules : [])
      await asPerson('rules.create', { effect, connectionId: null, operationIds: [WRITE], conditions });
    this.#ledger[field] = isOn;
  }

  async pause(paused: boolean) {
    this.#ledger.isPaused = paused;
    await this.#app.nova.asPerson('settings.update', { paused });
  }

  async setAway(away: boolean) {
    await this.#app.nova.asPerson('settings.update', { away });
  }

  passTime(minutes: number) {
    this.#ledger.now += minutes * MINUTE;
    this.#clock.jump(minutes * MINUTE);
  }

  finishSends(how: 'working' | 'failing') {
    for (const [finish, send] of this.#running) {
      if (how === 'failing') this.#ledger.failed(send);
      finish(how === 'working' ? '{"id":"made_1"}' : { isError: true, content: [] });
    }
  }

  /** Nova starts again from its files as they are at this moment, with nothing of an orderly shutdown in them. */
  async crash(meanwhile?: () => Promise<void>) {
    const { dataDir } = this.#app;
    if ([...this.#running.values()].some(({ work }) => WORKS[work] > 1)) this.#count('crash inside a plan');
    cpSync(dataDir, `${dataDir}.crashed`, { recursive: true, filter: (path) => !/\.json\.\d+$/.test(path) });
    this.#ledger.crashed();
    await this.#stopNova();
    rmSync(dataDir, { recursive: true });
    renameSync(`${dataDir}.crashed`, dataDir);
    await meanwhile?.();
    await this.#startNova();
  }

  async close() {
    await this.#stopNova();
    await this.#app.close();
    await this.#upstream.close();
    this.broken.push(...this.#app.logged);
  }

  async #startNova() {
    await this.#app.start({ clock: this.#clock });
    this.#app.gateway.housekeeping.schedule(24 * HOUR);
  }

  async #stopNova() {
    await this.#app.nova.close();
    for (const cancellation of this.#open.keys()) cancellation.abort();
    this.#running.clear();
  }

  #book(approval: Approval, { run, alter }: Decision) {
    const work = workOf(approval);
    const skipped = WORKS[work] > 1 ? (alter === 1 ? [1, 3] : [alter]) : [];
    if (run && this.#cancelled.has(approval.id)) this.#count('yes to a cancelled call');
    const yes: Yes = {
      approvalId: approval.id,
      work,
      left: stepsOf(work).filter((step) => !skipped.includes(step)),
      isChanged: WORKS[work] === 1 && alter > 0,
      hasBegun: false,
      givenAt: this.#ledger.now,
      isForNovaToRun: run && !this.#cancelled.has(approval.id),
    };
    this.#ledger.yeses.add(yes);
    return yes;
  }

  /** Resolves to the answer's text, or the error's. */
  #begin(work: Work, name: string, args: Record<string, unknown>) {
    const { connections, tools } = this.#app.gateway;
    const { id: connectionId, tokenVersion } = connections.authenticate(this.#token)!;
    const cancellation = new AbortController();
    const ask = this.#ledger.ask(work);
    const leave = () => {
      this.#events++;
      this.#ledger.asks.delete(ask);
      this.#open.delete(cancellation);
    };
    this.#open.set(cancellation, work);
    cancellation.signal.addEventListener('abort', leave);
    return tools
      .call({ connectionId, tokenVersion, signal: cancellation.signal }, name, args)
      .then(textOf, (error: Error) => (this.#count(codeOf(error)), error.message))
      .finally(leave);
  }

  async #run(send: Send, signal: AbortSignal) {
    const { broken, because } = this.#ledger.ran(send);
    this.broken.push(...broken.map((promise) => `${JSON.stringify(send)} ran although ${promise}`));
    this.#count(because);
    this.#sends++;
    const { promise, resolve } = Promise.withResolvers<unknown>();
    this.#running.set(resolve, send);
    signal.addEventListener('abort', () => this.#running.delete(resolve) && this.#ledger.failed(send));
    return promise.finally(() => this.#running.delete(resolve));
  }

  async #approvals() {
    return (await this.#app.nova.asPerson('approvals.list', {})).data;
  }

  async #pick(pick: number, status: Approval['status']) {
    const matching = (await this.#approvals()).filter((approval) => approval.status === status);
    return matching[pick % matching.length];
  }

  async #statusOf({ id }: Approval) {
    return (await this.#app.nova.asPerson('approvals.get', { id })).status;
  }

  async #notifications(): Promise<Pushed[]> {
    return this.#subscribeUrl ? (await pushedTo(this.#subscribeUrl)).filter(({ actions }) => actions) : [];
  }
}

function workOf({ steps, arguments: args }: Approval): Work {
  return (steps?.[0]?.arguments ?? args).work as Work;
}

function codeOf(error: unknown) {
  if (error instanceof NovaError) return error.code;
  throw error;
}
