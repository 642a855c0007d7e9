import { request as post, type IncomingMessage, type ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ServerContext } from '@modelcontextprotocol/server';
import type { NovaOptions } from '../../electron/nova.ts';
import type { Approval } from '../../shared/contract/approvals.ts';
import { weekdays } from '../../shared/contract/working-hours.ts';
import { NovaError } from '../../shared/errors.ts';
import { DAY, MiB, MINUTE } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { TestNova } from '../support/nova.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';
import { keyOf, Rulebook, type Call, type Request, type Terms, type Tool } from './rulebook.ts';

const START = Date.parse('2026-06-01T16:30Z');
/** Both ends of every socket are in this process, so after this many idle turns nothing is on its way. */
const QUIET_TURNS = 40;
/** More than a socket's buffers hold, so that most of it stays with Nova until it is read. */
const LONG_ANSWER = { content: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(8 * MiB) }] };

/** Where the tool server keeps Nova waiting while it connects. */
export type Delay = 'initialize' | 'tools/list' | null;

/** A real gateway and a real tool server, beside the rulebook that judges every call that arrives. */
export class World {
  readonly broken: string[] = [];
  readonly rulebook: Rulebook;
  readonly #count: (what: string) => void;
  readonly #timers = new TestClock();
  readonly #app = new TestNova();
  readonly #connections: { id: string; token: string }[] = [];
  readonly #open = new Map<Call, AbortController>();
  /** Writes stay running until a step finishes them. */
  readonly #running = new Map<(answer: unknown) => void, Request>();
  /** The responses that calls will be answered on, by session and request id. */
  readonly #responses = new Map<string, ServerResponse>();
  #upstream!: TestToolServer;
  #handshake: { at: Delay; promise: Promise<void>; resolve(): void } | undefined;
  /** How many calls the server has answered with 404. */
  #bounces = 0;
  #stepBegan = START;
  #events = 0;

  constructor(terms: Terms[], count: (what: string) => void) {
    this.rulebook = new Rulebook(START, structuredClone(terms));
    this.#count = count;
  }

  async start() {
    this.#upstream = await startToolServer({
      tools: (['read', 'write'] as const).map((tool) => ({
        name: tool,
        readOnly: tool === 'read',
        run: (args, context) => this.#run({ ...args, tool }, context),
      })),
      intercept: async (request, response, message) => {
        this.#events++;
        if (message?.method === 'tools/call') this.#watch(request, response, message.id);
        if (message?.method === this.#handshake?.at) await this.#handshake?.promise;
        return false;
      },
    });
    await this.#startNova({
      clock: { now: () => this.rulebook.now, after: (ms, run) => this.#timers.after(ms, run) },
    });
    await this.#app.addServer('desk', this.#upstream.url);
    for (const terms of this.rulebook.terms)
      this.#connections.push(await this.#app.addConnection(settingsFor(terms)));
  }

  /** Runs one step, and lets everything that it set off happen. */
  async step(act: () => unknown) {
    this.#stepBegan = this.rulebook.now;
    await act();
    for (let quiet = 0, seen = -1; quiet < QUIET_TURNS; quiet = seen === this.#events ? quiet + 1 : 0) {
      seen = this.#events;
      await nextTurn();
    }
  }

  call(request: Request, how: 'directly' | 'generically') {
    // The order of the keys must not matter.
    const { who, tool, input } = request;
    const operation_id = `mcp__desk__${tool}`;
    if (how === 'directly') this.#begin(request, operation_id, { who, input });
    else this.#begin(request, 'call_nova_operation', { operation_id, arguments: { input, who } });
  }

  /** Comes back for an approval of any status, as an impatient assistant might. */
  async comeBack(pick: number, how: 'waiting' | 'repeating') {
    const approval = await this.#pickApproval(pick);
    if (!approval) return;
    if (how === 'repeating') this.call(requestOf(approval), 'directly');
    else this.#begin(requestOf(approval), 'wait_for_approval', { approval_id: approval.id });
  }

  cancel(pick: number) {
    const call = [...this.#open.keys()].at(-1 - (pick % this.#open.size));
    if (call) this.#abandon(call);
  }

  /** Gives up on a running write and sends it again, as an assistant does after its own time-out. */
  async retry() {
    const [request] = this.#running.values();
    if (!request) return;
    await this.#abandonAll(request);
    this.call(request, 'directly');
  }

  /** The person says yes to a write's repeat while the first is out. Then the first one's answer is lost. */
  async approveAhead(request: Request, loss: 'giving up' | 'quitting') {
    await this.step(() => this.call(request, 'directly'));
    await this.step(() => this.decide(0, 'approve'));
    if (!this.#finisherOf(request)) return;
    await this.step(() => this.call(request, 'directly'));
    await this.step(() => {
      for (const call of this.#open.keys())
        if (keyOf(call) === keyOf(request) && call.state === 'waiting') this.#abandon(call);
    });
    await this.step(() => this.decide(0, 'approve'));
    await (loss === 'quitting' ? this.restart(null) : this.#abandonAll(request));
    this.call(request, 'directly');
  }

  async decide(pick: number, decision: 'approve' | 'approve changed' | 'deny') {
    const approval = await this.#pickApproval(pick);
    if (!approval) return;
    // Noted first, since a held call can be on its way before the decision is acknowledged.
    const isChanged = decision === 'approve changed';
    if (approval.status === 'pending' && decision !== 'deny')
      this.rulebook.approved(requestOf(approval), isChanged);
    const isUncertain = approval.status === 'pending' && this.rulebook.isUncertain(requestOf(approval));
    if (isUncertain && approval.why !== 'uncertain_write')
      this.broken.push(`the prompt for an uncertain write said only ${approval.why}`);
    const input = { id: approval.id, ...(isChanged && { arguments: { ...approval.arguments, isChanged } }) };
    const outcome = await this.#app.nova
      .asPerson(decision === 'deny' ? 'approvals.deny' : 'approvals.approve', input)
      .catch(codeOf);
    if (approval.status !== 'pending' && outcome !== 'approval_already_decided')
      this.broken.push('decided twice');
  }

  async takeBack(pick: number) {
    const approval = await this.#pickApproval(pick);
    if (approval?.status !== 'approved') return;
    await this.#app.nova.asPerson('approvals.withdraw', { id: approval.id });
    this.rulebook.tookBack(requestOf(approval));
    this.#count('yes taken back');
  }

  async change(who: number, change: Partial<Terms>) {
    const terms = Object.assign(this.rulebook.terms[who]!, change);
    await this.#app.nova.asPerson('connections.update', {
      id: this.#connections[who]!.id,
      ...settingsFor(terms),
    });
  }

  async pauseAll(paused: boolean) {
    this.rulebook.allPaused = paused;
    await this.#app.nova.asPerson('settings.update', { paused });
  }

  async rotate(who: number) {
    this.rulebook.terms[who]!.token++;
    this.#connections[who] = await this.#app.nova.asPerson('connections.rotate', {
      id: this.#connections[who]!.id,
    });
  }

  async toggleRule(who: number) {
    const { nova } = this.#app;
    const connectionId = this.#connections[who]!.id;
    if (this.rulebook.rules.delete(who)) {
      const { data } = await nova.asPerson('rules.list', {});
      await nova.asPerson('rules.delete', {
        id: data.find((rule) => rule.connectionId === connectionId)!.id,
      });
    } else {
      this.rulebook.rules.add(who);
      const conditions = [{ argument: 'input', test: 'equals', value: 0 }];
      await nova.asPerson('rules.create', { connectionId, operationIds: ['mcp__desk__write'], conditions });
    }
  }

  /** Timers stand still unless time really passes, as in sleep or when the date is set. */
  moveClock(minutes: number, how: 'passing' | 'jumping') {
    this.rulebook.moveClock(minutes * MINUTE);
    if (how === 'passing' && minutes > 0) this.#timers.advance(minutes * MINUTE);
  }

  finishWrites() {
    for (const finish of this.#running.keys()) finish('written');
  }

  /** Cuts off a write's answer on its way. The assistant, which heard nothing, sends the write again. */
  async cutAnswer(request: Request, by: 'quitting' | 'hanging up', delay: Delay) {
    await this.#abandonAll(request);
    const { call, answerBegan } = this.#beginWithoutReading(request);
    await this.step(() => this.finishHandshake());
    if (call.state === 'waiting') await this.step(() => this.decide(0, 'approve'));
    const finish = this.#finisherOf(request);
    if (!finish || call.state !== 'sent') return this.#abandon(call);
    finish(LONG_ANSWER);
    await this.step(() => answerBegan);
    this.#count(`answer cut off by ${by}`);
    this.#lose(request, this.rulebook.now);
    await this.step(() => (by === 'quitting' ? this.restart(delay) : this.#abandon(call)));
    this.call(request, 'directly');
  }

  /** Nova finds out only when its next request is answered with 404. */
  loseSessions(delay: Delay) {
    this.#upstream.forgetSessions();
    this.delayConnecting(delay);
  }

  /** Loses the session under a call, and changes the assistant's terms while Nova connects again. */
  async changeWhileReconnecting(request: Request, delay: Delay, change: Partial<Terms>) {
    const bounces = this.#bounces;
    this.loseSessions(delay);
    await this.step(() => this.call(request, 'directly'));
    await this.step(() => this.decide(0, 'approve'));
    if (this.#bounces > bounces) this.#count('terms changed while reconnecting');
    await this.step(() => this.change(request.who, change));
    this.finishHandshake();
  }

  /** A slow handshake leaves calls between their approval and their sending, while other steps go on. */
  delayConnecting(at: Delay) {
    if (at) this.#handshake ??= { at, ...Promise.withResolvers<void>() };
  }

  async restart(delay: Delay) {
    for (const request of this.#running.values()) this.#lose(request, this.rulebook.now);
    this.#running.clear();
    for (const call of this.#open.keys()) call.state = 'over';
    await this.#app.nova.close();
    for (const cancellation of this.#open.values()) cancellation.abort();
    this.finishHandshake();
    this.delayConnecting(delay);
    await this.#startNova();
  }

  finishHandshake() {
    this.#handshake?.resolve();
    this.#handshake = undefined;
  }

  async close() {
    for (const cancellation of this.#open.values()) cancellation.abort();
    this.finishHandshake();
    await this.#app.close();
    await this.#upstream.close();
    this.broken.push(...this.#app.logged);
  }

  async #startNova(options?: Partial<NovaOptions>) {
    await this.#app.start(options);
    // Days pass in a moment here, so each daily backup would begin before the last had ended.
    this.#app.gateway.housekeeping.schedule(24 * DAY);
  }

  #begin(request: Request, name: string, args: Record<string, unknown>) {
    const { gateway } = this.#app;
    const { id: connectionId, tokenVersion } = gateway.connections.authenticate(
      this.#connections[request.who]!.token,
    )!;
    const { call, signal } = this.#enter(request);
    void gateway.tools
      .call({ connectionId, tokenVersion, signal }, name, args)
      .then(() => 'answered', codeOf)
      .then((outcome) => {
        this.#count(outcome);
        if (outcome === 'answered' && call.tool === 'read') this.rulebook.answered(call);
        this.#leave(call);
      });
  }

  /** Calls over REST, on a socket of its own, and takes no more of an answer than its headers. */
  #beginWithoutReading(request: Request) {
    const { who, tool, input } = request;
    const { call, signal } = this.#enter(request);
    const headers = {
      authorization: `Bearer ${this.#connections[who]!.token}`,
      'content-type': 'application/json',
    };
    const url = `${this.#app.url}/v1/operations/mcp__desk__${tool}/call`;
    const answerBegan = new Promise<void>((resolve) => {
      post(url, { method: 'POST', headers, signal, agent: false })
        .on('response', () => {
          call.state = 'over';
          resolve();
        })
        .on('error', () => resolve())
        .on('close', () => this.#leave(call))
        .end(JSON.stringify({ arguments: { who, input } }));
    });
    return { call, answerBegan };
  }

  #enter(request: Request) {
    const call: Call = { ...request, token: this.rulebook.terms[request.who]!.token, state: 'waiting' };
    const cancellation = new AbortController();
    this.rulebook.calls.push(call);
    this.#open.set(call, cancellation);
    return { call, signal: cancellation.signal };
  }

  #leave(call: Call) {
    this.#events++;
    this.#open.delete(call);
    call.state = 'over';
  }

  #watch({ headers }: IncomingMessage, response: ServerResponse, id: number) {
    this.#responses.set(`${headers['mcp-session-id']}/${id}`, response);
    response.once('finish', () => {
      if (response.statusCode !== 404) return;
      this.#bounces++;
      this.#count('session lost under a call');
    });
  }

  #lose(request: Request, since: number) {
    if (this.rulebook.answerLost(request, since)) this.#count('yes from before an uncertain write');
  }

  #abandon(call: Call) {
    call.state = 'over';
    this.#open.get(call)?.abort();
  }

  #finisherOf(request: Request) {
    return [...this.#running].find(([, running]) => keyOf(running) === keyOf(request))?.[0];
  }

  #abandonAll(request: Request) {
    return this.step(() => {
      for (const call of this.#open.keys()) if (keyOf(call) === keyOf(request)) this.#abandon(call);
    });
  }

  async #run(
    { isChanged = false, ...request }: Request & { isChanged?: boolean },
    { sessionId, mcpReq: { id, signal } }: ServerContext,
  ) {
    const { broken, because } = this.rulebook.ran(request, isChanged);
    this.broken.push(...broken.map((promise) => `${JSON.stringify(request)} ran although ${promise}`));
    this.#count(because);
    if (request.tool === 'read') return 'read';
    const { promise, resolve } = Promise.withResolvers<unknown>();
    this.#running.set(resolve, request);
    const giveUp = () => {
      if (this.#running.delete(resolve)) this.#lose(request, this.#stepBegan);
    };
    signal.addEventListener('abort', giveUp);
    // A cancellation cannot reach a session that the server has forgotten.
    this.#responses.get(`${sessionId}/${id}`)!.once('close', giveUp);
    const answer = await promise;
    this.#running.delete(resolve);
    return answer;
  }

  /** Counts from the newest. */
  async #pickApproval(pick: number) {
    const { data } = await this.#app.nova.asPerson('approvals.list', {});
    return data[pick % data.length];
  }
}

function settingsFor({ paused, granted, outside, askBeforeWrites, dailyCredits }: Terms) {
  // Hours round the clock keep the credit's day in UTC, whatever the computer's zone.
  const times = outside ? { start: '09:00', end: '17:00' } : { start: '00:00', end: '24:00' };
  return {
    paused,
    askBeforeWrites,
    dailyCredits,
    // A job would outlive its caller, which is right, but is not what is judged here.
    jobAfterMs: 24 * DAY,
    permissions: ['mcp:connect', ...granted.map((tool) => `desk:${tool}`)],
    workingHours: {
      timeZone: 'UTC',
      outside: outside ?? 'refuse',
      windows: [{ days: [...weekdays], ...times }],
    },
  };
}

function requestOf({ operationName, arguments: args, originalArguments }: Approval): Request {
  return { ...((originalArguments ?? args) as { who: number; input: number }), tool: operationName as Tool };
}

function codeOf(error: unknown) {
  if (error instanceof NovaError) return error.code;
  throw error;
}
