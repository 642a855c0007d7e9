import type { IncomingMessage, ServerResponse } from 'node:http';
import { isAbsolute } from 'node:path';
import { BRIDGE_HEADER, BRIDGE_UNKNOWN } from '../../../shared/bridge-session.ts';
import { invalidField, NovaError } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import { ClientSession } from '../../gateway/call/client-session.ts';
import type { Connections } from '../../gateway/connections/connections.ts';
import type { ToolServerDriver } from '../../gateway/upstreams/tool-server-driver.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { Store } from '../../store/store.ts';
import { methodNotAllowed, REFUSED, Rejection } from './errors.ts';
import { headerOf } from './http-request.ts';

const BRIDGES_PER_CONNECTION = 256;
/** Assistants give up on a server that takes ten seconds to start. Tools that come later are announced. */
const DISCOVERY_MS = 5 * SECOND;

interface Needs {
  store: Store;
  connections: Connections;
  toolServers: ToolServerDriver;
}

interface Bridge {
  connectionId: string;
  session: ClientSession;
  response: ServerResponse;
}

/** The running `nova bridge` processes. `shared/bridge-session.ts` says how one gets its session. */
export class Bridges {
  readonly #needs: Needs;
  readonly #open = new Map<string, Bridge>();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  async open(connectionId: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'GET') throw methodNotAllowed(response, 'GET');
    this.#assertRoom(connectionId);
    const query = new URL(request.url ?? '', 'http://nova').searchParams;
    const project = query.get('project');
    if (project !== null && (!isAbsolute(project) || project.includes('\0')))
      throw invalidField('project', 'must be a full path');

    const session = new ClientSession(project, query.has('resumed'));
    this.#open.set(session.id, { connectionId, session, response });
    response.once('close', () => {
      this.#open.delete(session.id);
      session.end();
    });

    const { store, connections, toolServers } = this.#needs;
    const connection = store.connections.get(connectionId);
    if (project !== null && connection && !connections.isPaused(connection))
      await waitAtMost(DISCOVERY_MS, toolServers.discoverIn(project, connection));
    response.writeHead(200, { [BRIDGE_HEADER]: session.id }).flushHeaders();
  }

  /** The session of the bridge that sent the request. Undefined if it came from some other client. */
  sessionOf(connectionId: string, request: IncomingMessage): ClientSession | undefined {
    const id = headerOf(request, BRIDGE_HEADER);
    if (id === undefined) return undefined;
    const bridge = this.#open.get(id);
    if (bridge?.connectionId === connectionId) return bridge.session;
    throw new Rejection(BRIDGE_UNKNOWN, REFUSED, "The bridge's session has ended.");
  }

  endWhere(matches: (connectionId: string) => boolean): void {
    for (const { connectionId, response } of this.#open.values())
      if (matches(connectionId)) response.destroy();
  }

  #assertRoom(connectionId: string): void {
    const open = [...this.#open.values()].filter((bridge) => bridge.connectionId === connectionId);
    if (open.length < BRIDGES_PER_CONNECTION) return;
    throw new NovaError(
      'limit_exceeded',
      `This assistant has ${BRIDGES_PER_CONNECTION} sessions open, which is the limit. Close some first.`,
    );
  }
}
