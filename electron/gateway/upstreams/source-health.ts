import type { NovaError } from '../../../shared/errors.ts';
import type { Events } from '../../platform/events.ts';
import { kindOf } from '../../sources/kinds/kinds.ts';
import type { Health } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { causeOf } from '../call/upstream-failure.ts';

interface Needs {
  store: Store;
  vault: Vault;
  events: Events;
}

/** How each source was doing when it was last tried. */
export class SourceHealth {
  readonly #needs: Needs;
  readonly #known = new Map<string, Health>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  of(sourceId: string): Health | undefined {
    return this.#known.get(sourceId);
  }

  noteReady(sourceId: string): void {
    this.note(sourceId, { status: 'ready', problem: null });
  }

  noteFailure(sourceId: string, error: NovaError): void {
    const status = error.code === 'upstream_auth_required' ? 'auth_required' : 'unavailable';
    this.note(sourceId, { status, problem: causeOf(error) });
  }

  note(sourceId: string, health: Health): void {
    const { store, vault, events } = this.#needs;
    const source = store.sources.get(sourceId);
    if (!source) return;
    const before = this.#known.get(sourceId);
    const problem = health.problem && vault.mask(source.workspaceId, health.problem);
    if (before?.status === health.status && before.problem === problem) return;
    this.#known.set(sourceId, { status: health.status, problem });
    events.emit('changed', kindOf(source).resource);
    events.emit('changed', 'settings');
    if (health.status !== 'auth_required' || before?.status === 'auth_required') return;
    events.emit('notice', {
      title: `${source.name} needs you to sign in`,
      body: 'It has not accepted its credential, so assistants cannot use it for now.',
      place: { screen: 'sources', workspaceId: source.workspaceId, id: source.id },
    });
  }

  forget(sourceId: string): void {
    this.#known.delete(sourceId);
  }
}
