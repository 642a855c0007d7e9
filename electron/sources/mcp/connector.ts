import { Client, type ClientOptions, type Root } from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import type { NovaError } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import { APP_EXTENSIONS } from '../../../shared/mcp-apps.ts';
import type { Clock } from '../../platform/clock.ts';
import type { LoginShell } from '../../platform/login-shell.ts';
import { failure, connectionClosed, withMayHaveRun } from '../failures.ts';
import type { ToolServerRecord } from '../types.ts';
import type { ServerChannel } from './transports/channel.ts';
import { HttpChannel } from './transports/http-channel.ts';
import type { Remote } from './transports/remote-request.ts';
import { causeOf } from './sdk-failures.ts';
import { ServerSession, type SessionEvents } from './session.ts';
import { SseChannel } from './transports/sse-channel.ts';
import { launchOf, watchSecrets } from './transports/launch.ts';
import type { StderrLog } from './transports/stderr-log.ts';
import { StdioChannel } from './transports/stdio-channel.ts';

interface ConnectorOptions extends Omit<Remote, 'server'> {
  clock: Clock;
  loginShell: LoginShell;
  home: string;
  stderrOf(server: ToolServerRecord): StderrLog;
}

export interface Opening {
  /** Aborted when the session is no longer wanted. */
  signal?: AbortSignal;
  events?: SessionEvents;
  /** For a local server: the project to start in, and the roots to answer with. */
  project?: string | null;
  roots?: Root[] | undefined;
}

type Negotiation = Pick<ClientOptions, 'versionNegotiation' | 'supportedProtocolVersions'>;

/** Time to connect: `requestTimeoutMs` plus `startMs`, at most `mostMs`. A local server may need a download first. */
const CONNECT_TIME = {
  local: { mostMs: 60 * SECOND, startMs: 5 * SECOND },
  remote: { mostMs: 20 * SECOND, startMs: SECOND },
};

function connectTimeoutOf({ transport, requestTimeoutMs }: ToolServerRecord): number {
  const { mostMs, startMs } = transport === 'stdio' ? CONNECT_TIME.local : CONNECT_TIME.remote;
  return Math.min(mostMs, (requestTimeoutMs ?? Infinity) + startMs);
}

const OLDER: Negotiation = { versionNegotiation: { mode: 'legacy' } };
const NEWEST: Negotiation = { versionNegotiation: { mode: 'auto' } };

function pinned(version: string): Negotiation {
  return version >= '2026'
    ? { versionNegotiation: { mode: { pin: version } } }
    : { ...OLDER, supportedProtocolVersions: [version] };
}

/** Opens sessions, and tracks their channels so that all are closed when Nova stops. */
export class Connector {
  readonly #options: ConnectorOptions;
  readonly #channels = new Set<ServerChannel>();
  #closed = false;

  constructor(options: ConnectorOptions) {
    this.#options = options;
  }

  async open(server: ToolServerRecord, opening: Opening = {}): Promise<ServerSession> {
    const timeoutMs = connectTimeoutOf(server);
    const attempt = (negotiation: Negotiation, ms = timeoutMs): Promise<ServerSession> =>
      this.#attempt(server, negotiation, ms, opening);
    if (server.protocolVersion) return attempt(pinned(server.protocolVersion));
    if (server.transport === 'sse') return attempt(OLDER);
    if (server.transport === 'stdio') {
      // Tries `initialize` first. An older server may exit or hang on anything else, but a newer one returns an error.
      return attempt(OLDER).catch((error: NovaError) => {
        if (error.detail.upstream_code === undefined) throw error;
        return attempt(NEWEST);
      });
    }
    // Some older servers never answer a method that they do not know.
    return attempt(NEWEST, timeoutMs / 2).catch((error: NovaError) => {
      if (error.code !== 'upstream_timeout') throw error;
      return attempt(OLDER, timeoutMs / 2);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#channels].map((channel) => channel.close()));
  }

  async #attempt(
    server: ToolServerRecord,
    negotiation: Negotiation,
    deadlineMs: number,
    { signal, events, project = null, roots }: Opening,
  ): Promise<ServerSession> {
    const { clock, credentials } = this.#options;
    const channel = await this.#channelTo(server, project);
    if (this.#closed || signal?.aborted) throw connectionClosed(false);
    this.#channels.add(channel);
    void channel.released.then(() => this.#channels.delete(channel));
    const client = clientFor(server, negotiation);
    const timeoutMs = connectTimeoutOf(server);
    const hasOldSecrets = watchSecrets(server, credentials);
    const session = new ServerSession({ server, client, channel, clock, timeoutMs, hasOldSecrets, roots });
    session.events = events;
    const abandon = (): void => void channel.close();
    let handshakeTimeout: NovaError | undefined;
    const timer = setTimeout(
      () => void channel.end((handshakeTimeout = noHandshake(timeoutMs, channel))),
      deadlineMs,
    );
    signal?.addEventListener('abort', abandon);
    try {
      await client.connect(channel, { timeout: 2 * deadlineMs });
      return session;
    } catch (error) {
      const cause = handshakeTimeout ?? causeOf(error, channel, timeoutMs);
      // The next attempt reads PATH again, since the server, or a program that it runs, may be installed by then.
      if (channel instanceof StdioChannel && cause.detail.upstream_code === undefined)
        this.#options.loginShell.forget();
      abandon();
      throw withMayHaveRun(cause, false);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
    }
  }

  async #channelTo(server: ToolServerRecord, project: string | null): Promise<ServerChannel> {
    const { outbound, credentials, signIns, loginShell, home } = this.#options;
    if (server.transport === 'stdio') {
      return new StdioChannel(
        launchOf(server, await loginShell.read(), credentials, { project, home }),
        this.#options.stderrOf(server),
      );
    }
    const remote = { server, outbound, credentials, signIns };
    const url = new URL(server.url ?? '');
    return server.transport === 'sse' ? new SseChannel(remote, url) : new HttpChannel(remote, url);
  }
}

/**
 * Before 2026-07-28 all callers share a session's client capabilities, and a server's tools may depend on them. So
 * Nova declares every capability, and returns an error if the server asks for one that the caller lacks.
 */
function clientFor({ allowSampling }: ToolServerRecord, negotiation: Negotiation): Client {
  const capabilities = {
    elicitation: { form: {}, url: {} },
    roots: { listChanged: true },
    extensions: APP_EXTENSIONS,
    ...(allowSampling && { sampling: {} }),
  };
  return new Client(
    { name: 'nova', title: 'Nova', version: manifest.version },
    { capabilities, ...negotiation },
  );
}

function noHandshake(timeoutMs: number, channel: ServerChannel): NovaError {
  return failure(
    'upstream_timeout',
    `The server did not finish connecting within ${timeoutMs / SECOND} s (timed out).`,
    {
      may_have_run: false,
      upstream_message: channel instanceof StdioChannel ? channel.recentStderr() : undefined,
    },
  );
}
