import {
  ProtocolError,
  Server,
  type CallToolResult,
  type InputRequiredResult,
  type ServerContext,
  type ServerOptions,
  type Tool,
} from '@modelcontextprotocol/server';
import manifest from '../../../package.json' with { type: 'json' };
import type { NovaError, Explain } from '../../../shared/errors.ts';
import { APP_EXTENSIONS, hostsApps } from '../../../shared/mcp-apps.ts';
import type { AssistantCaller } from '../../gateway/call/call.ts';
import type { Connections } from '../../gateway/connections/connections.ts';
import type { Completions } from '../../gateway/passthrough/completions.ts';
import type { Prompts } from '../../gateway/passthrough/prompts.ts';
import type { Resources } from '../../gateway/passthrough/resources.ts';
import type { Subscriptions } from '../../gateway/passthrough/subscriptions.ts';
import type { Tools } from '../../gateway/tools/tools.ts';
import type { ToolServerDriver } from '../../gateway/upstreams/tool-server-driver.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import { giveInFlightMaps } from '../../platform/in-flight-map.ts';
import type { ToolServerPool } from '../../sources/mcp/pool.ts';
import type { Store } from '../../store/store.ts';
import type { Backlogs } from '../backlog.ts';
import { stepUpChallenge, type Sender } from './challenges.ts';
import type { ClientChannel } from './channel.ts';
import { errorResult, protocolError } from './errors.ts';
import type { ListWatch } from './list-watch.ts';
import type { Work } from './parked-call.ts';
import type { ParkedCalls } from './parked-calls.ts';

/** The parts that the MCP endpoint uses. */
export interface McpNeeds {
  store: Store;
  clock: Clock;
  events: Events;
  connections: Connections;
  pool: ToolServerPool;
  toolServers: ToolServerDriver;
  tools: Tools;
  resources: Resources;
  prompts: Prompts;
  completions: Completions;
  subscriptions: Subscriptions;
  backlogs: Backlogs;
  explain: Explain;
}

export interface ServerNeeds extends McpNeeds {
  lists: ListWatch;
  parkedCalls: ParkedCalls;
}

export type ClientTraits = Pick<
  AssistantCaller,
  'capabilities' | 'isStateless' | 'logLevel' | 'requestInput' | 'onElicitationComplete'
>;

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
  extensions: APP_EXTENSIONS,
};

/** The requests that both protocol eras share, each translated into one call on the gateway. */
export abstract class AssistantServer extends Server {
  protected readonly needs: ServerNeeds;
  protected readonly channel: ClientChannel;

  constructor(needs: ServerNeeds, channel: ClientChannel, options?: ServerOptions) {
    super(
      { name: 'nova', title: 'Nova', version: manifest.version },
      { capabilities: CAPABILITIES, instructions: needs.tools.instructions, ...options },
    );
    giveInFlightMaps(this);
    this.needs = needs;
    this.channel = channel;
    this.#serveTools();
    this.#serveResources();
    this.#servePrompts();
  }

  /** The client's capabilities and log level, and how to ask it for input. Each protocol era has its own way. */
  protected abstract clientOf(context: ServerContext): ClientTraits;

  protected abstract perform<Result>(
    context: ServerContext,
    work: Work<Result>,
  ): Promise<Result | InputRequiredResult>;

  protected callerOf(context: ServerContext): AssistantCaller {
    const { mcpReq } = context;
    const open = this.channel.requestOf(mcpReq.id);
    const { progressToken, ...meta } = mcpReq._meta ?? {};
    const client = this.clientOf(context);
    const caller: AssistantCaller = {
      ...this.senderOf(context),
      ...client,
      signal: mcpReq.signal,
      follow: (call) => (open.call = call),
    };
    const ownMeta = Object.entries(meta).filter(([key]) => !key.startsWith('io.modelcontextprotocol/'));
    if (ownMeta.length > 0) caller.meta = Object.fromEntries(ownMeta);
    if (progressToken !== undefined) {
      caller.onProgress = (progress) => {
        const params = { ...progress, progressToken };
        mcpReq.notify({ method: 'notifications/progress', params }).catch(ignoreGoneClient);
      };
    }
    if (client.logLevel) {
      caller.onLog = ({ level, data, logger }) => {
        mcpReq.log(level, data, logger).catch(ignoreGoneClient);
      };
    }
    return caller;
  }

  /** Runs a handler, and turns its failure into a protocol error. */
  protected async answer<Result>(
    context: ServerContext,
    run: () => Result | Promise<Result>,
  ): Promise<Result> {
    try {
      return await run();
    } catch (failure) {
      throw protocolError(this.#refusal(context, failure));
    }
  }

  /** Converts a failure for the client. If a new sign-in could grant a missing permission, also sends a challenge. */
  #refusal({ mcpReq }: ServerContext, failure: unknown): NovaError {
    if (failure instanceof ProtocolError || mcpReq.signal.aborted) throw failure;
    const error = this.needs.explain(failure);
    const { sender, reply } = this.channel.requestOf(mcpReq.id);
    const challenge = stepUpChallenge(this.needs.store, sender.connectionId, error);
    if (challenge) reply.challenge?.(challenge);
    return error;
  }

  protected senderOf({ mcpReq }: ServerContext): Sender {
    return this.channel.requestOf(mcpReq.id).sender;
  }

  /** Reads the original request's arguments, because the SDK's validated copy drops one named `__proto__`. */
  #argumentsOf<Value>({ mcpReq }: ServerContext): Record<string, Value> {
    return (this.channel.requestOf(mcpReq.id).request.params?.arguments ?? {}) as Record<string, Value>;
  }

  #serveTools(): void {
    this.setRequestHandler('tools/list', (_request, context) =>
      this.answer(context, () => {
        const view = hostsApps(this.clientOf(context).capabilities) ? 'forAppsHost' : 'forModel';
        return { tools: this.needs.tools.list(this.senderOf(context).connectionId, view) as Tool[] };
      }),
    );
    this.setRequestHandler('tools/call', ({ params }, context) => this.#callTool(params.name, context));
  }

  async #callTool(name: string, context: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    const { tools } = this.needs;
    const args = this.#argumentsOf(context);
    try {
      return await this.perform(context, async (caller) =>
        this.projectCallToolResult(await tools.call(caller, name, args), undefined),
      );
    } catch (failure) {
      const error = this.#refusal(context, failure);
      if (error.code === 'operation_not_found' && !tools.isBuiltIn(name)) throw protocolError(error);
      return errorResult(error);
    }
  }

  #serveResources(): void {
    const { resources } = this.needs;
    this.setRequestHandler('resources/list', (_request, context) =>
      this.answer(context, () => ({ resources: resources.list(this.senderOf(context)) })),
    );
    this.setRequestHandler('resources/templates/list', (_request, context) =>
      this.answer(context, () => ({ resourceTemplates: resources.templates(this.senderOf(context)) })),
    );
    this.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
      this.answer(context, () => this.perform(context, (caller) => resources.read(caller, uri))),
    );
  }

  #servePrompts(): void {
    const { prompts, completions } = this.needs;
    this.setRequestHandler('prompts/list', (_request, context) =>
      this.answer(context, () => ({ prompts: prompts.list(this.senderOf(context)) })),
    );
    this.setRequestHandler('prompts/get', ({ params }, context) =>
      this.answer(context, () =>
        this.perform(context, (caller) =>
          prompts.get(caller, params.name, this.#argumentsOf<string>(context)),
        ),
      ),
    );
    this.setRequestHandler('completion/complete', ({ params }, context) =>
      this.answer(context, () => completions.complete(this.callerOf(context), params)),
    );
  }
}

export function ignoreGoneClient(): void {}
