import { shorten } from '../../../shared/text.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { destinationOf, kindOf } from '../../sources/kinds/kinds.ts';
import type { Outcome, SourceRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { causeOf } from '../call/upstream-failure.ts';
import { SourceNotices } from '../catalogue/source-notices.ts';

const PROBLEM_CHARS = 800;

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  events: Events;
}

export interface HealthFinding {
  health: 'working' | 'reachable' | 'unchecked' | 'refused' | 'failing';
  problem: string | null;
}

interface Findings {
  /** The address and credentials that were tried. */
  access: string;
  latest?: HealthFinding;
}

/** What Nova found when it last tried each source. `services/source-status.ts` turns that into a status. */
export class SourceHealth {
  readonly #needs: Needs;
  readonly #findings = new Map<string, Findings>();
  readonly #beingRead = new Set<string>();
  readonly #notices: SourceNotices;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#notices = new SourceNotices(needs);
  }

  /** The latest finding, even if it was made with a secret that has been replaced since. */
  of(sourceId: string): HealthFinding | undefined {
    return this.#findings.get(sourceId)?.latest;
  }

  /** Undefined until the source has been tried with its present address and credentials. */
  current(source: SourceRecord): HealthFinding | undefined {
    const findings = this.#findings.get(source.id);
    return findings?.access === this.#accessOf(source) ? findings.latest : undefined;
  }

  /** Call it as a try begins. Its outcome is dropped if the source's address or credentials change meanwhile. */
  observe(source: SourceRecord): (outcome: Outcome | HealthFinding) => void {
    const { id } = source;
    const access = this.#accessOf(source);
    const stored = this.#needs.store.sources.get(id);
    if (!stored || (stored !== source && this.#accessOf(stored) !== access)) return () => undefined;
    if (this.#findings.get(id)?.access !== access) this.#findings.set(id, { access });
    const findings = this.#findings.get(id);
    return (outcome) => {
      if (findings && this.#findings.get(id) === findings) this.#note(id, findings, outcome);
    };
  }

  isBeingRead(sourceId: string): boolean {
    return this.#beingRead.has(sourceId);
  }

  /** Whether a document that the person has supplied is being read. */
  noteReading(sourceId: string, isReading: boolean): void {
    if (isReading) this.#beingRead.add(sourceId);
    else this.#beingRead.delete(sourceId);
    this.#announce(sourceId);
  }

  forget(sourceId: string): void {
    this.#findings.delete(sourceId);
    this.#notices.settle(sourceId);
    this.#announce(sourceId);
  }

  #note(sourceId: string, findings: Findings, outcome: Outcome | HealthFinding): void {
    const { store, vault } = this.#needs;
    const source = store.sources.get(sourceId);
    if (!source) return;
    const { health, problem: cause } = findingOf(outcome);
    // Masked before it is cut, because half a secret would not be recognised.
    const problem = cause && shorten(vault.mask(source.workspaceId, cause), PROBLEM_CHARS).toWellFormed();
    const before = findings.latest;
    if (before?.health === health && before.problem === problem) return;
    findings.latest = { health, problem };
    this.#announce(sourceId);
    if (health !== 'refused' || before?.health === 'refused') return;
    this.#notices.tell(source, {
      title:
        source.auth.type === 'oauth'
          ? `${sourceTitle(source)} needs you to sign in`
          : `${sourceTitle(source)} has refused access`,
      body: 'Assistants cannot use it for now.',
    });
  }

  #announce(sourceId: string): void {
    const { store, events } = this.#needs;
    const source = store.sources.get(sourceId);
    if (!source) return;
    events.emit('changed', kindOf(source).resource);
    events.emit('changed', 'settings');
  }

  /** Each secret stands as its encrypted value, which a rotation changes. */
  #accessOf(source: SourceRecord): string {
    const { secrets } = this.#needs.store;
    return JSON.stringify(
      [destinationOf(source), source.auth, kindOf(source).secretHolders(source)],
      (field, value: string) =>
        field === 'secretId' || field === 'clientSecretId' ? secrets.get(value)?.sealed : value,
    );
  }
}

function findingOf(outcome: Outcome | HealthFinding): HealthFinding {
  if (outcome === 'working') return { health: outcome, problem: null };
  if ('health' in outcome) return outcome;
  return {
    health: outcome.code === 'upstream_auth_required' ? 'refused' : 'failing',
    problem: causeOf(outcome),
  };
}
