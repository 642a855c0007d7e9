import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import type { NovaError } from '../../../shared/errors.ts';
import { SECOND } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import { failure, letGo, withMayHaveRun } from '../failures.ts';
import type { ToolServerRecord } from '../types.ts';
import type { Channel } from './channel.ts';
import { HttpChannel } from './http-channel.ts';
import type { Remote } from './remote-request.ts';
import { causeOf } from './sdk-failures.ts';
import { Session, type SessionEvents } from './session.ts';
import { SseChannel } from './sse-channel.ts';
import { baseEnvironment, launchOf, watchSecrets } from './stdio/launch.ts';
import type { StderrLog } from './stdio/stderr-log.ts';
import { StdioChannel } from './stdio/stdio-channel.ts';

interface ConnectorOptions extends Omit<Remote, 'server'> {
  clock: Clock;
  env: NodeJS.ProcessEnv;
  stderrOf(server: ToolServerRecord): StderrLog;
}

export interface Opening {
  /** Aborted when the session is no longer wanted. */
  signal?: AbortSignal;
  events?: SessionEvents;
}

type Negotiation = Pick<ClientOptions, 'versionNegotiation' | 'supportedProtocolVersions'>;

/** A local server may first have to be downloaded. A short `requestTimeoutMs` still leaves time to start. */
const PATIENCE = {
  local: { mostMs: 60 * SECOND, startMs: 5 * SECOND },
  remote: { mostMs: 20 * SECOND, startMs: SECOND },
};

function patienceWith({ transport, requestTimeoutMs }: ToolServerRecord): number {
  const { mostMs, startMs } = transport === 'stdio' ? PATIENCE.local : PATIENCE.remote;
  return Math.min(mostMs, (requestTimeoutMs ?? Infinity) + startMs);
}

const OLDER: Negotiation = { versionNegotiation: { mode: 'legacy' } };
const NEWEST: Negotiation = { versionNegotiation: { mode: 'auto' } };

function pinned(version: string): Negotiation {
  return version >= '2026'
    ? { versionNegotiation: { mode: { pin: version } } }
    : { ...OLDER, supportedProtocolVersions: [version] };
}

/** Opens sessions, and knows every one that is open, so that none outlives Nova. */
export class Connector {
  readonly #options: ConnectorOptions;
  readonly #channels = new Set<Channel>();
  #baseEnvironment: Promise<NodeJS.ProcessEnv> | undefined;
  #closed = false;

  constructor(options: ConnectorOptions) {
    this.#options = options;
  }

  async open(server: ToolServerRecord, opening: Opening = {}): Promise<Session> {
    const timeoutMs = patienceWith(server);
    const attempt = (negotiation: Negotiation, ms = timeoutMs): Promise<Session> =>
      this.#attempt(server, negotiation, ms, opening);
    if (server.protocolVersion) return attempt(pinned(server.protocolVersion));
    if (server.transport === 'sse') return attempt(OLDER);
    if (server.transport === 'stdio') {
      // Older programs may exit or go quiet at anything but `initialize`, while newer ones refuse it in words.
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
    { signal, events }: Opening,
  ): Promise<Session> {
    const { clock, credentials } = this.#options;
    const channel = await this.#channelTo(server);
    if (this.#closed || signal?.aborted) throw letGo(false);
    this.#channels.add(channel);
    void channel.released.then(() => this.#channels.delete(channel));
    const client = clientFor(server, negotiation);
    const timeoutMs = patienceWith(server);
    const hasOldSecrets = watchSecrets(server, credentials);
    const session = new Session({ server, client, channel, clock, timeoutMs, hasOldSecrets });
    session.events = events;
    const abandon = (): void => void channel.close();
    let lapse: NovaError | undefined;
    const timer = setTimeout(() => void channel.end((lapse = noHandshake(timeoutMs, channel))), deadlineMs);
    signal?.addEventListener('abort', abandon);
    try {
      await client.connect(channel, { timeout: 2 * deadlineMs });
      return session;
    } catch (error) {
      const cause = lapse ?? causeOf(error, channel, timeoutMs);
      // A program that was not found may have been installed by the next attempt.
      if (channel instanceof StdioChannel && !channel.hasStarted) this.#baseEnvironment = undefined;
      abandon();
      throw withMayHaveRun(cause, false);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
    }
  }

  async #channelTo(server: ToolServerRecord): Promise<Channel> {
    const { outbound, credentials, signIns, env } = this.#options;
    if (server.transport === 'stdio') {
      const base = await (this.#baseEnvironment ??= baseEnvironment(env));
      return new StdioChannel(launchOf(server, base, credentials), this.#options.stderrOf(server));
    }
    const remote = { server, outbound, credentials, signIns };
    const url = new URL(server.url ?? '');
    return server.transport === 'sse' ? new SseChannel(remote, url) : new HttpChannel(remote, url);
  }
}

/**
 * An older session has one set of client capabilities for all its callers, and its tools may depend on them.
 * So it is offered all that any caller may have, and a request that the caller cannot serve gets an error.
 */
function clientFor({ allowSampling }: ToolServerRecord, negotiation: Negotiation): Client {
  const capabilities = {
    elicitation: { form: {}, url: {} },
    roots: { listChanged: true },
    ...(allowSampling && { sampling: {} }),
  };
  return new Client(
    { name: 'nova', title: 'Nova', version: manifest.version },
    { capabilities, ...negotiation },
  );
}

function noHandshake(timeoutMs: number, channel: Channel): NovaError {
  return failure(
    'upstream_timeout',
    `The server did not finish connecting within ${timeoutMs / SECOND} s (timed out).`,
    {
      may_have_run: false,
      upstream_message: channel instanceof StdioChannel ? channel.lastWords() : undefined,
    },
  );
}
