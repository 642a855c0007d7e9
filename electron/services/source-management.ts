import { isDeepStrictEqual } from 'node:util';
import type { CopyRequest } from '../../shared/contract/source-copies.ts';
import { NovaError } from '../../shared/errors.ts';
import { freeDisplayName } from '../../shared/free-name.ts';
import { sourceOf } from '../../shared/permissions.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { causeOf } from '../gateway/call/upstream-failure.ts';
import type { Finder } from '../gateway/catalogue/finder.ts';
import type { Upstreams } from '../gateway/upstreams/upstreams.ts';
import type { Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import { destinationOf } from '../sources/kinds/kinds.ts';
import { urlsOf, withUrlsRestored } from '../sources/kinds/source-urls.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { SourceRecord } from '../sources/types.ts';
import type { RuleRecord } from '../store/record-types.ts';
import type { CollectionHandlers } from './collection.ts';
import { narrowRule } from './narrow-rule.ts';
import { given, notFound, paginate, type Actor, type Service } from './service.ts';
import { assertMayCopy } from './source-copies.ts';
import { checkSource } from './source-rules.ts';
import {
  presentOperation,
  presentOperationDetail,
  testReport,
  type SourceViewNeeds,
} from './source-views.ts';

export interface SourceManagementNeeds extends SourceViewNeeds {
  clock: Clock;
  outbound: Outbound;
  finder: Finder;
  upstreams: Upstreams;
}

export type Identity = Pick<SourceRecord, 'id' | 'workspaceId' | 'configVersion' | 'createdAt' | 'updatedAt'>;
type Patch<Source> = { [Key in Exclude<keyof Source, 'metadata'>]?: Source[Key] | undefined } & {
  metadata?: Record<string, string | null> | undefined;
};

interface UpdateOptions<Source> {
  /** Raises the version for a change that is kept outside the record, such as a new document. */
  structural?: boolean;
  /** Has the last word on the changed source, directly before it is saved. */
  settle?: (before: Source, changed: Source) => Source;
}

/** The parts of the routes that differ between tool servers and APIs. */
interface SourceResource<Source extends SourceRecord, Shown, Name> {
  kind: Source['kind'];
  object: Name;
  present: (source: Source) => Shown;
  /** Lists the source afresh and stores that, for `test`. */
  refresh: (source: Source, project?: string) => Promise<void>;
  /** Throws while the source's operations cannot be shown yet. */
  assertListed?: (source: Source) => void;
  /** Frees what a deleted source has outside the database, such as files. */
  release?: (sourceId: string) => Promise<void>;
}

interface CommonHandlers<Shown, Name>
  extends
    CollectionHandlers<Shown, Name>,
    Pick<Service<'toolServers'>, 'test' | 'operations' | 'operation' | 'signIn'> {
  acceptChanges: (
    input: { id: string; seen?: Record<string, string> | undefined },
    actor: Actor,
  ) => Promise<Shown>;
  signOut: (input: { id: string }, actor: Actor) => Promise<Shown>;
}

/** A change to these fields does not raise `configVersion`. */
const UNVERSIONED_FIELDS = {
  displayName: null,
  metadata: null,
  updatedAt: null,
  jobId: null,
  isolationChosen: null,
};

/** What tool servers and APIs have in common: how they are found, saved, tested and deleted. */
export class SourceManagement<Source extends SourceRecord, Shown, Name extends 'tool_server' | 'api'> {
  readonly #needs: SourceManagementNeeds;
  readonly #kind: SourceResource<Source, Shown, Name>;

  constructor(needs: SourceManagementNeeds, kind: SourceResource<Source, Shown, Name>) {
    this.#needs = needs;
    this.#kind = kind;
  }

  find(id: string, { workspaceId }: Pick<Actor, 'workspaceId'>): Source {
    const source = this.#needs.store.sources.getIn(workspaceId, id);
    if (!source || !this.#isOfKind(source)) throw notFound(this.#kind.object);
    return source;
  }

  newIdentity({ workspaceId }: Pick<Actor, 'workspaceId'>): Identity {
    const now = this.#needs.clock.now();
    return { id: newId(this.#kind.kind), workspaceId, configVersion: 1, createdAt: now, updatedAt: now };
  }

  /** The source as it would be in the other workspace, for `copySource` to save. */
  draftCopy(request: CopyRequest, actor: Actor): { original: Source; copy: Source } {
    const original = this.find(request.id, actor);
    assertMayCopy(this.#needs.store, request, actor);
    const { name = original.name, workspaceId } = request;
    const titles = this.#needs.store.sources.in(workspaceId).map(sourceTitle);
    const displayName = original.displayName && freeDisplayName(original.displayName, titles);
    return { original, copy: { ...original, ...this.newIdentity(request), name, displayName } };
  }

  async create(source: Source): Promise<Source> {
    await this.#checkWithUrls(withUrlsRestored(source));
    checkSource(this.#needs.store, source);
    this.#needs.store.sources.put(source);
    return source;
  }

  async update(
    id: string,
    actor: Pick<Actor, 'workspaceId'>,
    patch: Patch<Source>,
    { structural = false, settle }: UpdateOptions<Source> = {},
  ): Promise<{ before: Source; after: Source }> {
    const { store, catalogue, clock, signIns } = this.#needs;
    const earlier = this.find(id, actor);
    await this.#checkWithUrls(patched(earlier, patch), earlier);
    // Found again, so that a change made during the wait is kept.
    const before = this.find(id, actor);
    const wanted = patched(before, patch);
    checkSource(this.#needs.store, wanted);
    const changed = settle?.(before, wanted) ?? wanted;
    if (!structural && isDeepStrictEqual(before, changed)) return { before, after: before };
    const bump =
      structural ||
      !isDeepStrictEqual({ ...before, ...UNVERSIONED_FIELDS }, { ...changed, ...UNVERSIONED_FIELDS });
    const after = { ...changed, configVersion: before.configVersion + Number(bump), updatedAt: clock.now() };
    const moved = destinationOf(before) !== destinationOf(after);
    // A sign-in's tokens are valid only for the server and OAuth client that they were issued for.
    const endsSignIn = moved || !isDeepStrictEqual(before.auth, after.auth);
    if (endsSignIn) signIns.recall(before);
    store.database.write(() => {
      if (moved) this.#dropFromRules(id, ({ effect }) => effect === 'allow');
      if (endsSignIn) store.signIns.delete(id);
      store.sources.put(after);
    });
    if (endsSignIn) await signIns.signOut(before);
    if (before.reviewChanges && !after.reviewChanges) await catalogue.acceptChanges(after);
    return { before, after };
  }

  handlers(): CommonHandlers<Shown, Name> {
    const needs = this.#needs;
    const { store, catalogue, health, signIns, upstreams } = needs;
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
      test: async ({ id, project }, actor) => {
        const startedAt = performance.now();
        await this.#refresh(this.find(id, actor), project);
        return testReport(needs, this.find(id, actor), Math.round(performance.now() - startedAt));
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
        return presentOperationDetail(needs, operation);
      },
      acceptChanges: async ({ id, seen }, actor) => {
        await catalogue.acceptChanges(this.find(id, actor), seen);
        return present(this.find(id, actor));
      },
      signIn: async ({ id }, actor) => {
        const source = this.find(id, actor);
        const isRefused = health.current(source)?.health === 'refused';
        return { authorizationUrl: await signIns.start(source, { isRefused }) };
      },
      signOut: async ({ id }, actor) => {
        const source = this.find(id, actor);
        await signIns.signOut(source);
        await upstreams.forget(source);
        health.observe(source)({ health: 'refused', problem: 'You have signed out.' });
        return present(this.find(id, actor));
      },
    };
  }

  #isOfKind(source: SourceRecord): source is Source {
    return source.kind === this.#kind.kind;
  }

  /** Only new or changed URLs go to the address guard, so that a source with a refused URL can still be disabled. */
  async #checkWithUrls(source: Source, before?: Source): Promise<void> {
    checkSource(this.#needs.store, source);
    const judged = new Map(before?.allowPrivateNetwork === source.allowPrivateNetwork ? urlsOf(before) : []);
    for (const [field, url] of urlsOf(source)) {
      if (judged.get(field) !== url) await this.#needs.outbound.checkUrl(url, source, field);
    }
  }

  async #refresh(source: Source, project?: string): Promise<void> {
    try {
      await this.#kind.refresh(source, project);
    } catch (error) {
      if (!(error instanceof NovaError) || !error.code.startsWith('upstream_')) throw error;
      const cause = this.#needs.vault.mask(source.workspaceId, causeOf(error));
      throw new NovaError('service_unavailable', cause, { cause: error.code });
    }
  }

  async #delete(source: Source): Promise<void> {
    const { id, workspaceId } = source;
    const { store, signIns, upstreams, finder } = this.#needs;
    signIns.recall(source);
    store.database.write(() => {
      for (const connection of store.connections.in(workspaceId)) {
        const grants = connection.grants.filter((grant) => sourceOf(grant) !== id);
        if (grants.length < connection.grants.length) store.connections.put({ ...connection, grants });
      }
      this.#dropFromRules(id);
      store.signIns.delete(id);
      store.sources.delete(id);
    });
    finder.forget(id);
    await Promise.all([signIns.signOut(source), upstreams.forget(source), this.#kind.release?.(id)]);
  }

  #dropFromRules(sourceId: string, isAffected: (rule: RuleRecord) => boolean = () => true): void {
    const { store } = this.#needs;
    for (const rule of store.rules.all().filter(isAffected)) {
      const kept = rule.operations.filter((operation) => operation.sourceId !== sourceId);
      narrowRule(store, rule, kept);
    }
  }
}

function patched<Source extends SourceRecord>(
  source: Source,
  { metadata, ...fields }: Patch<Source>,
): Source {
  const merged = Object.entries({ ...source.metadata, ...metadata }).filter(([, value]) => value !== null);
  return withUrlsRestored({ ...source, ...given(fields), metadata: Object.fromEntries(merged) }, source);
}
