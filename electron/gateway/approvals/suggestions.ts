import { setImmediate as nextTurn } from 'node:timers/promises';
import ipaddr from 'ipaddr.js';
import { recipientsIn } from '../../../shared/calls/recipients.ts';
import type { Warning } from '../../../shared/contract/previews.ts';
import type { RankedSuggestion, Suggestion } from '../../../shared/contract/rules.ts';
import { MiB } from '../../../shared/limits.ts';
import { ruleMayWaive } from '../../../shared/policy/approval-policy.ts';
import type { ApprovalRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { definitionOf } from '../rules/rule-bodies.ts';
import type { RuledCall } from '../rules/ruled-call.ts';
import type { JudgedCall, RuleDefinition, Rules } from '../rules/rules.ts';
import { suggestionsFor } from '../rules/suggest.ts';
import { callsAskedFor, callsDenied } from './past-calls.ts';
import type { RequestPreviews } from './request-previews.ts';

const HISTORY = { requests: 500, bytes: 32 * MiB, suggestions: 100 };

interface Needs {
  store: Store;
  catalogue: Catalogue;
  rules: Rules;
  requestPreviews: RequestPreviews;
  home: string;
}

interface Seen {
  call: JudgedCall;
  ruled: RuledCall;
}

type Candidate = Suggestion & { definition: RuleDefinition };

function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(address)
    ? ipaddr.process(address).range() === 'loopback'
    : /^([\w-]+\.)*localhost$/.test(host);
}

/** A call that deserves a second look is not one to make a rule from. */
function isAlarming({ code, argument }: Warning, { values }: RuledCall): boolean {
  if (code !== 'new_recipient') return code === 'affects_all_rows' || code === 'holds_credential';
  return recipientsIn(values).some((it) => it.argument.pointer === argument && !isLoopback(it.address));
}

function couldBeWaived({ why, steps, isTrial }: ApprovalRecord): boolean {
  return ruleMayWaive(why) && !steps && !isTrial;
}

/** Suggests rules that cover a prompt's call, and no call that was denied. */
export class Suggestions {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  for(approval: ApprovalRecord): Suggestion[] {
    const seen = approval.status === 'pending' && couldBeWaived(approval) && this.#callOf(approval);
    if (!seen) return [];
    const isSafe = this.#safetyCheck();
    const safe = this.#candidates(approval, seen).filter((candidate) => isSafe(candidate, seen));
    return safe.map(({ text, rule }) => ({ text, rule }));
  }

  /** From the latest prompts that no rule covers yet, the most saving first. */
  async fromHistory(workspaceId: string): Promise<RankedSuggestion[]> {
    const { store, rules } = this.#needs;
    let bytes = 0;
    const prompts = store.approvals
      .in(workspaceId)
      .filter(
        (it) => couldBeWaived(it) && it.status !== 'denied' && !it.takenBack && it.changedKey === undefined,
      )
      .toReversed()
      .slice(0, HISTORY.requests)
      .filter(({ argumentBytes }) => (bytes += argumentBytes) <= HISTORY.bytes);
    const calls: Seen[] = [];
    const found = new Map<string, { candidate: Candidate; seen: Seen }>();
    for (const approval of prompts) {
      await nextTurn();
      const seen = store.connections.get(approval.connectionId) && this.#callOf(approval);
      if (!seen || rules.allowing(seen.call)) continue;
      calls.push(seen);
      const [candidate] = found.size < HISTORY.suggestions ? this.#candidates(approval, seen) : [];
      if (candidate) found.set(JSON.stringify(candidate.rule), { candidate, seen });
    }
    const isSafe = this.#safetyCheck();
    const ranked: RankedSuggestion[] = [];
    for (const { candidate, seen } of found.values()) {
      await nextTurn();
      if (!isSafe(candidate, seen)) continue;
      const promptsSaved = calls.filter((other) => this.#covers(candidate, other)).length;
      ranked.push({ text: candidate.text, rule: candidate.rule, promptsSaved });
    }
    return ranked.toSorted((a, b) => b.promptsSaved - a.promptsSaved);
  }

  #callOf(approval: ApprovalRecord): Seen | undefined {
    const [call] = callsAskedFor(this.#needs, approval);
    return call && { call, ruled: this.#needs.rules.asRuled(call) };
  }

  #covers({ definition }: Candidate, { call, ruled }: Seen): boolean {
    return this.#needs.rules.judge(definition, call, ruled) === 'yes';
  }

  #candidates(approval: ApprovalRecord, seen: Seen): Candidate[] {
    const { warnings } = this.#needs.requestPreviews.brief(approval);
    if (seen.call.operation.review !== 'accepted' || warnings.some((it) => isAlarming(it, seen.ruled)))
      return [];
    return suggestionsFor(this.#needs, seen.call, seen.ruled)
      .map((it) => ({ ...it, definition: definitionOf(this.#needs, approval.workspaceId, it.rule) }))
      .filter((candidate) => this.#covers(candidate, seen));
  }

  /** The function that it returns reads each source's denials once. */
  #safetyCheck(): (candidate: Candidate, from: Seen) => boolean {
    const bySource = new Map<string, Seen[]>();
    return (candidate, { call: { operation } }) => {
      const denied =
        bySource.get(operation.source.id) ??
        callsDenied(this.#needs, operation.source).map((call) => ({
          call,
          ruled: this.#needs.rules.asRuled(call),
        }));
      bySource.set(operation.source.id, denied);
      return !denied.some((seen) => this.#covers(candidate, seen));
    };
  }
}
