import { mkdir, mkdtemp, realpath, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { mayNeedProject } from '../../../shared/project-paths.ts';
import type { Events } from '../../platform/events.ts';
import { isInside } from '../../platform/paths.ts';
import type { ToolServerPool } from '../../sources/mcp/pool.ts';
import { workingFolder } from '../../sources/mcp/transports/paths.ts';
import type { Lister, Listing, Offerings, ToolServerRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { maskedListing } from '../catalogue/masked-listing.ts';

interface Needs {
  store: Store;
  events: Events;
  pool: ToolServerPool;
  catalogue: Catalogue;
}

/** A server failed in an empty folder, and may well work in a project. */
export class UntriedInProject extends NovaError {
  constructor({ code, message, detail }: NovaError) {
    const advice = 'It was tried in an empty folder, and may work once an assistant uses it in a project.';
    super(code, `${message} ${advice}`, detail);
  }
}

/** Lists the servers that run in projects. Every project sees the stored listing, so it keeps nothing of any one. */
export class ProjectListings {
  readonly #needs: Needs;
  /** By server id: the latest project in which it worked, for a server that may not start anywhere else. */
  readonly #lastProjects = new Map<string, string>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Starts the server afresh, and gives the listing to store. */
  async probe(server: ToolServerRecord, chosen: string | undefined): Promise<Listing> {
    const project = chosen ?? this.#lastProjects.get(server.id);
    if (project === undefined) return this.#probeInEmptyFolder(server);
    const listing = await this.#needs.pool.probe(server, { project }).catch((error: unknown) => {
      this.forget(server.id);
      throw error;
    });
    return this.#common(server, listing, project);
  }

  /** Stores the tools of a session's process, and returns the resources and prompts that only that session sees. */
  async record(server: ToolServerRecord, listing: Listing, { project, process }: Lister): Promise<Offerings> {
    const { events, catalogue } = this.#needs;
    await catalogue.record(server.id, this.#common(server, listing, project), { process });
    const { operations: _operations, ...offerings } = listing;
    const { resources, prompts } = offerings.capabilities;
    if (resources || prompts) events.emit('listsChanged', server.workspaceId);
    return catalogue.masked(server, offerings);
  }

  forget(serverId: string): void {
    this.#lastProjects.delete(serverId);
  }

  async #probeInEmptyFolder(server: ToolServerRecord): Promise<Listing> {
    const project = await realpath(await mkdtemp(join(tmpdir(), 'nova-trial-')));
    const mayFail = mayNeedProject(server);
    try {
      // A `cwd` inside the project has to exist before the server can start in it.
      const start = workingFolder(server, project, tmpdir());
      if (start && isInside(project, start)) await mkdir(start, { recursive: true });
      return withoutPath(await this.#needs.pool.probe(server, { project, mayFail }), project);
    } catch (error) {
      throw mayFail && error instanceof NovaError ? new UntriedInProject(error) : error;
    } finally {
      await rm(project, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
    }
  }

  /** The tools that a project's process listed, beside the resources and prompts that are stored already. */
  #common(server: ToolServerRecord, listing: Listing, project: string | null): Listing {
    const { store, catalogue } = this.#needs;
    if (project !== null && mayNeedProject(server)) this.#lastProjects.set(server.id, project);
    const source = store.sources.get(server.id);
    const stored = source && catalogue.entry(source).offerings;
    const { about = '', resources = [], resourceTemplates = [], prompts = [] } = stored ?? {};
    return { ...withoutPath(listing, project), about, resources, resourceTemplates, prompts };
  }
}

/** A description that names the server's folder would otherwise count as changed in every other project. */
function withoutPath(listing: Listing, project: string | null): Listing {
  if (project === null) return listing;
  return maskedListing(listing, (text, kind) =>
    kind === 'description' ? text.replaceAll(project, '<project folder>') : text,
  );
}

/** The real path of a folder that a request names as a project. */
export async function existingProject(folder: string): Promise<string> {
  const found = isAbsolute(folder) ? await stat(folder).catch(() => undefined) : undefined;
  if (!found?.isDirectory()) throw invalidField('project', 'must be the full path of a folder');
  return realpath(folder);
}
