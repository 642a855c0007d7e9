import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ServerContext } from '@modelcontextprotocol/server';
import type { Approval } from '../../shared/contract/approvals.ts';
import { weekdays } from '../../shared/contract/working-hours.ts';
import { NovaError } from '../../shared/errors.ts';
import { DAY, MINUTE } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { TestNova } from '../support/nova.ts';
import { startToolServer, type TestToolServer } from '../support/tool-server.ts';
import { keyOf, Rulebook, type Call, type Request, type Terms, type Tool } from './rulebook.ts';

const START = Date.parse('2026-06-01T16:30Z');
/** Both ends of every socket are in this process, so after this many idle turns nothing is on its way. */
const QUIET_TURNS = 40;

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
  readonly #running = new Map<() => void, Request>();
  #upstream!: TestToolServer;
  #handshake: { promise: Promise<void>; resolve(): void } | undefined;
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
      intercept: async (_request, _response, message) => {
        this.#events++;
        if (message?.method === 'initialize') await this.#handshake?.promise;
        return false;
      },
    });
    await this.#app.start({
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
    await this.step(() => {
      for (const call of this.#open.keys()) if (keyOf(call) === keyOf(request)) this.#abandon(call);
    });
    this.call(request, 'directly');
  }

  async decide(pick: number, decision: 'approve' | 'deny') {
    const approval = await this.#pickApproval(pick);
    if (!approval) return;
    // Noted first, since a held call can be on its way before the decision is acknowledged.
    if (approval.status === 'pending' && decision === 'approve') this.rulebook.approved(requestOf(approval));
    const outcome = await this.#app.nova.asPerson(`approvals.${decision}`, { id: approval.id }).catch(codeOf);
    if (approval.status !== 'pending' && outcome !== 'approval_already_decided')
      this.broken.push('decided twice');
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
    for (const finish of this.#running.keys()) finish();
  }

  /** A slow handshake leaves calls between their approval and their sending, while other steps go on. */
  async restart(handshake: 'quick' | 'slow') {
    for (const request of this.#running.values()) this.rulebook.answerLost(request, this.rulebook.now);
    for (const call of this.#open.keys()) call.state = 'over';
    await this.#app.nova.close();
    for (const cancellation of this.#open.values()) cancellation.abort();
    this.#running.clear();
    this.finishHandshake();
    if (handshake === 'slow') this.#handshake = Promise.withResolvers();
    await this.#app.start();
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

  #begin(request: Request, name: string, args: Record<string, unknown>) {
    const { gateway } = this.#app;
    const { id: connectionId, tokenVersion } = gateway.connections.authenticate(
      this.#connections[request.who]!.token,
    )!;
    const call: Call = { ...request, token: this.rulebook.terms[request.who]!.token, state: 'waiting' };
    const cancellation = new AbortController();
    this.rulebook.calls.push(call);
    this.#open.set(call, cancellation);
    void gateway.tools
      .call({ connectionId, tokenVersion, signal: cancellation.signal }, name, args)
      .then(() => 'answered', codeOf)
      .then((outcome) => {
        this.#events++;
        this.#count(outcome);
        this.#open.delete(call);
        call.state = 'over';
      });
  }

  #abandon(call: Call) {
    call.state = 'over';
    this.#open.get(call)?.abort();
  }

  async #run(request: Request, { mcpReq: { signal } }: ServerContext) {
    const { broken, because } = this.rulebook.ran(request);
    this.broken.push(...broken.map((promise) => `${JSON.stringify(request)} ran although ${promise}`));
    this.#count(because);
    if (request.tool === 'read') return 'read';
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#running.set(resolve, request);
    signal.addEventListener('abort', () => {
      if (this.#running.delete(resolve)) this.rulebook.answerLost(request, this.#stepBegan);
    });
    await promise;
    this.#running.delete(resolve);
    return 'written';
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

function requestOf({ operationName, arguments: args }: Approval): Request {
  return { ...(args as { who: number; input: number }), tool: operationName as Tool };
}

function codeOf(error: unknown) {
  if (error instanceof NovaError) return error.code;
  throw error;
}
