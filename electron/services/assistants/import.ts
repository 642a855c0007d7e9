import type { ImportOutcome, ImportRequest } from '../../../shared/contract/assistants.ts';
import type { ToolFilters } from '../../../shared/contract/connections.ts';
import { PER_PROJECT, toolServerConfig, type ToolServer } from '../../../shared/contract/tool-servers.ts';
import { invalidField, NovaError, type Explain } from '../../../shared/errors.ts';
import { hasAccess } from '../../../shared/permissions.ts';
import { NO_FILTER, restricts, SHUT_OUT, strictestFilter } from '../../../shared/policy/tool-filter.ts';
import { correctionsFor } from '../../../shared/servers/corrections.ts';
import { toRegistration } from '../../../shared/servers/server-entry.ts';
import { knownAssistant } from '../../assistants/known-assistants.ts';
import type { AssistantLink } from '../../assistants/links.ts';
import { filterOf } from '../../assistants/own-servers.ts';
import { isForAnotherProject, mayWorkInProject, PROJECT_KEY } from '../../assistants/project-servers.ts';
import { filterOn, manages } from '../../gateway/connections/grants.ts';
import { keptConnections, saveKeptConnection } from '../../gateway/connections/kept-connections.ts';
import type { Backups } from '../../housekeeping/backups.ts';
import type { ToolServerRecord } from '../../sources/types.ts';
import type { Backup } from '../../store/backups.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Actor, Service } from '../service.ts';
import type { CarriedRules } from './carried-rules.ts';
import type { Entry, Move, ImportPlan, PlanNeeds } from './import-plan.ts';
import { withOwnLimits } from './own-limits.ts';

export interface OtherServices {
  connections: Service<'connections'>;
  toolServers: Service<'toolServers'>;
  secrets: Service<'secrets'>;
}

interface Needs extends PlanNeeds {
  explain: Explain;
  backups: Backups;
  services: OtherServices;
  carriedRules: CarriedRules;
}

const TESTS_AT_ONCE = 4;

type Undo = (() => unknown)[];

/** A server that Nova has, and that is still in its configs. */
interface Arrival {
  move: Move;
  server: { id: string; name: string };
  tested: boolean;
  undo: Undo;
}

interface Failure {
  move: Move;
  error: NovaError;
}

async function rollBack(undo: Undo): Promise<void> {
  for (const step of undo.toReversed()) await step();
}

/** The filters with one source's put back as it was. */
function withEarlier(sourceId: string, filters: ToolFilters = {}, earlier: ToolFilters = {}): ToolFilters {
  const { [sourceId]: _changed, ...others } = filters;
  return earlier[sourceId] ? { ...others, [sourceId]: earlier[sourceId] } : others;
}

function failed(entries: Pick<Entry, 'assistantId' | 'name'>[], problem: string): ImportOutcome {
  const name = entries[0]?.name ?? '';
  return {
    name,
    assistantIds: assistantsOf(entries),
    status: 'failed',
    sourceId: null,
    problem,
    tested: false,
  };
}

function assistantsOf(entries: Pick<Entry, 'assistantId'>[]): string[] {
  return [...new Set(entries.map(({ assistantId }) => assistantId))];
}

/** What the person has decided about a server, which a second source for it must not be a way around. */
function policyOf(twin: ToolServerRecord): Partial<ToolServerRecord> {
  const { allowedTools, blockedTools, writes, approval, gatedTools, overrides, requiredSkills, writeCost } =
    twin;
  return { allowedTools, blockedTools, writes, approval, gatedTools, overrides, requiredSkills, writeCost };
}

/** Carries out one plan. It moves servers out of assistants' configs and into the actor's workspace. */
export class Import {
  readonly #needs: Needs;
  readonly #carriesRules: boolean;
  readonly #actor: Actor;

  constructor(needs: Needs, { carryPermissions }: ImportRequest, actor: Actor) {
    this.#needs = needs;
    this.#carriesRules = carryPermissions;
    this.#actor = actor;
  }

  async run({ moves, refused }: ImportPlan): Promise<ImportOutcome[]> {
    const { backups, explain } = this.#needs;
    const attempts: (Arrival | Failure)[] = [];
    const waiting = moves.entries();
    const work = async (): Promise<void> => {
      for (const [at, move] of waiting) attempts[at] = await this.#bringIn(move);
    };
    await Promise.all(Array.from({ length: TESTS_AT_ONCE }, work));
    const backup = await this.#backUp(attempts);
    const outcomes = await Array.fromAsync(attempts, (attempt) =>
      'error' in attempt ? [failed(attempt.move.entries, attempt.error.message)] : this.#takeOut(attempt),
    );
    // The first backup has the servers and their keys. This one also knows how to put the configs back.
    if (backup) await backups.take(backup).catch(explain);
    return [...outcomes.flat(), ...refused.map((entry) => failed([entry], entry.problem))];
  }

  async #bringIn(move: Move): Promise<Arrival | Failure> {
    const { links, explain } = this.#needs;
    const undo: Undo = [];
    try {
      const server = move.known ?? (await links.inTurn(() => this.#register(move, undo)));
      return { move, server, undo, tested: await this.#test(server, move.entries[0]) };
    } catch (error) {
      await rollBack(undo);
      return { move, error: explain(error) };
    }
  }

  /** Once an entry is gone, the database would be its only copy. If this throws, the whole import is undone. */
  async #backUp(attempts: (Arrival | Failure)[]): Promise<Backup | undefined> {
    const { backups, explain } = this.#needs;
    const arrivals = attempts.filter((attempt) => 'server' in attempt);
    try {
      // The window asks once for consent to use a key file, and then imports again.
      for (const attempt of attempts)
        if ('error' in attempt && attempt.error.code === 'key_file_consent_required') throw attempt.error;
      if (arrivals.length === 0) return undefined;
      return await backups.take().catch((error: unknown) => {
        const cause = explain(error);
        const advice = cause.code === 'storage_unavailable' ? cause.message : 'Check that its disk has room.';
        throw new NovaError(
          'storage_unavailable',
          `Nova could not back up its data, so it imported nothing. ${advice}`,
        );
      });
    } catch (error) {
      await rollBack(arrivals.flatMap(({ undo }) => undo));
      throw error;
    }
  }

  async #takeOut({ move, server, tested, undo }: Arrival): Promise<ImportOutcome[]> {
    const { links, explain } = this.#needs;
    const moved: Entry[] = [];
    const failures: ImportOutcome[] = [];
    for (const entry of move.entries) {
      await links
        .inTurn(() => this.#handOver(entry, server, move.twins))
        .then(
          () => moved.push(entry),
          (error: unknown) => failures.push(failed([entry], explain(error).message)),
        );
    }
    if (moved.length === 0) {
      await rollBack(undo);
      return failures;
    }
    const status = move.known ? 'merged' : 'imported';
    const assistantIds = assistantsOf(moved);
    return [
      { name: server.name, assistantIds, status, sourceId: server.id, problem: null, tested },
      ...failures,
    ];
  }

  async #register({ entries, sourceName, twins }: Move, undo: Undo): Promise<ToolServer> {
    const [{ draft, projectDir, key, assistantId }] = entries;
    const { services } = this.#needs;
    const { secrets, toolServers } = services;
    const registration = await toRegistration(
      { ...draft, name: sourceName, allowedTools: null, blockedTools: null },
      async (name, value) => {
        const { id } = await secrets.create(
          { name, value, contentType: null, uniqueName: true },
          this.#actor,
        );
        undo.push(() => secrets.delete({ id }, this.#actor));
        return id;
      },
    );
    const { data: config, error } = toolServerConfig.safeParse({
      ...registration,
      // A number after its name would not tell the person which one this is.
      ...(sourceName !== draft.name && {
        displayName: `${key.slice(0, 40)} (${knownAssistant(assistantId).name})`,
      }),
      ...(draft.transport === 'stdio' && PER_PROJECT),
      ...correctionsFor([draft.command ?? '', ...draft.args.map(({ value }) => value)]),
      ...(projectDir !== null && { metadata: { [PROJECT_KEY]: projectDir } }),
      ...(twins[0] && policyOf(twins[0])),
    });
    if (!config) throw invalidField(error.issues[0]?.path.join('.') ?? '', error.issues[0]?.message ?? '');
    const server = await toolServers.register(config, this.#actor);
    undo.push(() => toolServers.delete({ id: server.id }, this.#actor));
    // Before the test lists its tools, so that there is no moment in which a denied one can be called.
    this.#keepOthersAsTheyWere(server, twins);
    return server;
  }

  /** A grant on every source must not lead around a twin's filter, nor into another project's server. */
  #keepOthersAsTheyWere(server: ToolServer, twins: ToolServerRecord[]): void {
    const { store, links } = this.#needs;
    for (const connection of this.#connections()) {
      const forProject = isForAnotherProject(server, links.projectOf(connection.id)) ? SHUT_OUT : NO_FILTER;
      const filter = strictestFilter(forProject, ...twins.map((twin) => filterOn(connection, twin)));
      if (!restricts(filter)) continue;
      const toolFilters = {
        ...connection.toolFilters,
        [server.id]: strictestFilter(filterOn(connection, server), filter),
      };
      saveKeptConnection(store, { ...connection, toolFilters });
    }
  }

  /** False for a server that may only have lacked a project. Any other failure is thrown. */
  async #test(
    { id, auth, transport }: Pick<ToolServer, 'id' | 'auth' | 'transport'>,
    { draft, projectDir }: Entry,
  ): Promise<boolean> {
    try {
      await this.#needs.services.toolServers.test({ id, project: projectDir ?? undefined }, this.#actor);
      return true;
    } catch (error) {
      if (!(error instanceof NovaError) || error.code !== 'service_unavailable') throw error;
      const wantsSignIn = error.detail.cause === 'upstream_auth_required';
      if (!wantsSignIn && projectDir === null && mayWorkInProject(draft, this.#needs.host)) return false;
      if (!wantsSignIn || transport === 'stdio' || auth.type !== 'none') throw error;
      const advice = 'Add it under Sources and sign in there, then import it again.';
      throw new NovaError('upstream_auth_required', `It wants a sign-in or another key. ${advice}`);
    }
  }

  /** Sets up the way through Nova before removing the config entry, so that the assistant never loses the server. */
  async #handOver(entry: Entry, server: { id: string }, twins: ToolServerRecord[]): Promise<void> {
    const { links, carriedRules } = this.#needs;
    const link = this.#linksOf(entry).find(({ id }) => id === entry.link?.id);
    if (!link) throw new NovaError('assistant_config_error', 'The assistant was disconnected meanwhile.');
    const undo: Undo = [];
    try {
      // Each twin is another way to the same tools.
      for (const source of [server, ...twins]) this.#limit(entry, source, undo);
      this.#grant(link, server, entry, undo);
      const earlier = links.carriedRulesOf(link);
      undo.push(() => links.carry(link, earlier));
      if (this.#carriesRules) await carriedRules.add(link, server.id, entry.rules);
      await links.takeOver(link, entry.key);
    } catch (error) {
      await rollBack(undo);
      throw error;
    }
  }

  /** Where the entry held: in one project, or in all of them, those with a connection of their own included. */
  #linksOf({ assistantId, projectDir }: Entry): AssistantLink[] {
    return this.#needs.links
      .of(assistantId)
      .filter(
        (link) => this.#connection(link.connectionId) && (projectDir ?? link.projectDir) === link.projectDir,
      );
  }

  #connections(): ConnectionRecord[] {
    return keptConnections(this.#needs.store, this.#actor.workspaceId).filter((each) => !manages(each));
  }

  #connection(id: string): ConnectionRecord | undefined {
    return this.#connections().find((each) => each.id === id);
  }

  #limit(entry: Entry, { id }: { id: string }, undo: Undo): void {
    for (const { connectionId, projectDir } of this.#linksOf(entry)) {
      this.#change(connectionId, (before) => {
        undo.push(() =>
          this.#change(connectionId, ({ toolFilters, ownLimits }) => ({
            toolFilters: withEarlier(id, toolFilters, before.toolFilters),
            ownLimits: withEarlier(id, ownLimits, before.ownLimits),
          })),
        );
        return withOwnLimits(before, id, filterOf(entry, projectDir));
      });
    }
  }

  /** Adds only what the person chose for this server. Otherwise the connection's own grant decides. */
  #grant({ connectionId }: AssistantLink, server: { id: string }, { grant }: Entry, undo: Undo): void {
    this.#change(connectionId, (connection) => {
      const added = [...new Set(grant)]
        .filter((access) => !hasAccess(connection.grants, server.id, access))
        .map((access) => `${server.id}:${access}`);
      undo.push(() =>
        this.#change(connectionId, ({ grants }) => ({
          grants: grants.filter((each) => !added.includes(each)),
        })),
      );
      return { grants: [...connection.grants, ...added] };
    });
  }

  /** Reads and writes with no wait between, so that nothing that the person changes meanwhile is lost. */
  #change(connectionId: string, fields: (connection: ConnectionRecord) => Partial<ConnectionRecord>): void {
    const connection = this.#connection(connectionId);
    if (connection) saveKeptConnection(this.#needs.store, { ...connection, ...fields(connection) });
  }
}
