import { isDeepStrictEqual } from 'node:util';
import type { Paging } from '../../shared/contract/route.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import { sourceOf } from '../../shared/permissions.ts';
import { destinationOf } from '../gateway/catalogue/operation.ts';
import { causeOf } from '../gateway/gate/upstream-failure.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { newId } from '../platform/ids.ts';
import type { SourceRecord } from '../sources/types.ts';
import { given, notFound, paginate, type Actor, type Service } from './service.ts';
import { checkSource, urlsOf } from './source-rules.ts';
import { presentOperation, presentOperationDetail, testReport } from './source-views.ts';

type Identity = Pick<SourceRecord, 'id' | 'workspaceId' | 'configVersion' | 'createdAt' | 'updatedAt'>;
type Patch<Source> = { [Key in Exclude<keyof Source, 'metadata'>]?: Source[Key] | undefined } & {
  metadata?: Record<string, string | null> | undefined;
};

export interface SourceKind<Source extends SourceRecord, Shown, Name> {
  kind: Source['kind'];
  object: Name;
  present: (source: Source) => Shown;
  /** Lists the source afresh and stores that, for `test`. */
  refresh: (source: Source) => Promise<void>;
  /** Throws while the source's operations cannot be shown yet. */
  assertListed?: (source: Source) => void;
  /** Ends whatever the kind keeps outside the database for a deleted source. */
  release?: (sourceId: string) => Promise<void>;
}

type CommonHandlers<Shown, Name> = Pick<
  Service<'toolServers'>,
  'test' | 'operations' | 'operation' | 'signIn'
> & {
  list: (input: Paging, actor: Actor) => ReturnType<typeof paginate<SourceRecord, Shown>>;
  get: (input: { id: string }, actor: Actor) => Shown;
  delete: (input: { id: string }, actor: Actor) => Promise<{ id: string; object: Name; deleted: true }>;
  acceptChanges: (input: { id: string; seen?: Record<string, string> | undefined }, actor: Actor) => Shown;
  signOut: (input: { id: string }, actor: Actor) => Promise<Shown>;
};

/** Changing these is not a change of configuration. */
const INCIDENTAL = { metadata: null, updatedAt: null, jobId: null };

/** What tool servers and APIs have in common: how they are found, saved, tested and deleted. */
export class SourceManagement<Source extends SourceRecord, Shown, Name extends 'tool_server' | 'api'> {
  readonly #gateway: Gateway;
  readonly #kind: SourceKind<Source, Shown, Name>;

  constructor(gateway: Gateway, kind: SourceKind<Source, Shown, Name>) {
    this.#gateway = gateway;
    this.#kind = kind;
  }

  find(id: string, { workspaceId }: Pick<Actor, 'workspaceId'>): Source {
    const source = this.#gateway.store.sources.getIn(workspaceId, id);
    if (!source || !this.#isOfKind(source)) throw notFound(this.#kind.object);
    return source;
  }

  newIdentity({ workspaceId }: Pick<Actor, 'workspaceId'>): Identity {
    const now = this.#gateway.clock.now();
    return { id: newId(this.#kind.kind), workspaceId, configVersion: 1, createdAt: now, updatedAt: now };
  }

  async create(source: Source): Promise<Source> {
    await this.#check(source);
    checkSource(this.#gateway, source);
    this.#gateway.store.sources.put(source);
    return source;
  }

  /** `structural` raises the version for a change that is kept outside the record, such as a new document. */
  async update(
    id: string,
    actor: Pick<Actor, 'workspaceId'>,
    patch: Patch<Source>,
    structural = false,
  ): Promise<{ before: Source; after: Source }> {
    const { store, catalogue, clock } = this.#gateway;
    const earlier = this.find(id, actor);
    await this.#check(patched(earlier, patch), earlier);
    // Found again, so that a change made during the wait is kept.
    const before = this.find(id, actor);
    const changed = patched(before, patch);
    checkSource(this.#gateway, changed);
    if (!structural && isDeepStrictEqual(before, changed)) return { before, after: before };
    const bump =
      structural || !isDeepStrictEqual({ ...before, ...INCIDENTAL }, { ...changed, ...INCIDENTAL });
    const after = { ...changed, configVersion: before.configVersion + Number(bump), updatedAt: clock.now() };
    const moved = destinationOf(before) !== destinationOf(after);
    store.database.write(() => {
      if (moved) this.#dropFromRules(id);
      // Tokens were issued for one server and one client.
      if (moved || !isDeepStrictEqual(before.auth, after.auth)) store.signIns.delete(id);
      store.sources.put(after);
    });
    if (before.reviewChanges && !after.reviewChanges) catalogue.acceptChanges(after);
    return { before, after };
  }

  handlers(): CommonHandlers<Shown, Name> {
    const gateway = this.#gateway;
    const { store, catalogue, upstreams } = gateway;
    const { object, present, assertListed } = this.#kind;
    const listed = (id: string, actor: Actor): ReturnType<typeof catalogue.entry> => {
      const source = this.find(id, actor);
      assertListed?.(source);
      return catalogue.entry(source);
    };
    return {
      list: (paging, actor) =>
        paginate(
          store.sources.in(actor.workspaceId).filter((it) => this.#isOfKind(it)),
          paging,
          present,
        ),
      get: ({ id }, actor) => present(this.find(id, actor)),
      delete: async ({ id }, actor) => {
        await this.#delete(this.find(id, actor));
        return { id, object, deleted: true };
      },
      test: async ({ id }, actor) => {
        const startedAt = performance.now();
        await this.#refresh(this.find(id, actor));
        return testReport(gateway, this.find(id, actor), Math.round(performance.now() - startedAt));
      },
      operations: ({ id, query = '', review, ...paging }, actor) => {
        const words = query.toLowerCase().split(/\s+/);
        const matching = listed(id, actor).operations.filter((operation) => {
          const text =
            `${operation.name} ${operation.title ?? ''} ${operation.summary} ${operation.path ?? ''}`.toLowerCase();
          return (!review || operation.review !== 'accepted') && words.every((word) => text.includes(word));
        });
        return paginate(matching, paging, presentOperation);
      },
      operation: ({ id, name }, actor) => {
        const operation = listed(id, actor).byName.get(name);
        if (!operation) throw notFound('operation');
        return presentOperationDetail(gateway, operation);
      },
      acceptChanges: ({ id, seen }, actor) => {
        catalogue.acceptChanges(this.find(id, actor), seen);
        return present(this.find(id, actor));
      },
      signIn: async ({ id }, actor) => {
        const source = this.find(id, actor);
        if (source.auth.type !== 'oauth') throw invalidField('auth', 'must be of type oauth to sign in');
        return { authorizationUrl: await upstreams.signIns.start(source) };
      },
      signOut: async ({ id }, actor) => {
        await upstreams.signIns.signOut(this.find(id, actor));
        await upstreams.forget(id);
        upstreams.noteHealth(id, { status: 'auth_required', problem: 'You have signed out.' });
        return present(this.find(id, actor));
      },
    };
  }

  #isOfKind(source: SourceRecord): source is Source {
    return source.kind === this.#kind.kind;
  }

  /** An address that is as it was is not judged again, so a source can always be switched off. */
  async #check(source: Source, before?: Source): Promise<void> {
    checkSource(this.#gateway, source);
    const judged = new Map(before?.allowPrivateNetwork === source.allowPrivateNetwork ? urlsOf(before) : []);
    for (const [field, url] of urlsOf(source)) {
      if (judged.get(field) !== url) await this.#gateway.outbound.checkUrl(url, source, field);
    }
  }

  async #refresh(source: Source): Promise<void> {
    try {
      await this.#kind.refresh(source);
    } catch (error) {
      if (!(error instanceof NovaError) || !error.code.startsWith('upstream_')) throw error;
      const cause = this.#gateway.vault.mask(source.workspaceId, causeOf(error));
      throw new NovaError('service_unavailable', cause, { cause: error.code });
    }
  }

  async #delete(source: Source): Promise<void> {
    const { id, workspaceId } = source;
    const { store, upstreams, finder } = this.#gateway;
    store.database.write(() => {
      for (const connection of store.connections.in(workspaceId)) {
        const grants = connection.grants.filter((grant) => sourceOf(grant) !== id);
        if (grants.length < connection.grants.length) store.connections.put({ ...connection, grants });
      }
      this.#dropFromRules(id);
      store.signIns.delete(id);
      store.sources.delete(id);
    });
    await Promise.all([
      upstreams.signIns.signOut(source),
      upstreams.forget(id),
      finder.forget(id),
      this.#kind.release?.(id),
    ]);
  }

  #dropFromRules(sourceId: string): void {
    const { rules } = this.#gateway.store;
    for (const rule of rules.all()) {
      const operations = rule.operations.filter((operation) => operation.sourceId !== sourceId);
      if (operations.length === 0) rules.delete(rule.id);
      else if (operations.length < rule.operations.length) rules.put({ ...rule, operations });
    }
  }
}

function patched<Source extends SourceRecord>(
  source: Source,
  { metadata, ...fields }: Patch<Source>,
): Source {
  const merged = Object.entries({ ...source.metadata, ...metadata }).filter(([, value]) => value !== null);
  return { ...source, ...given(fields), metadata: Object.fromEntries(merged) };
}
