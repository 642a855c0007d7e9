import {
  Server,
  type CallToolResult,
  type InputRequiredResult,
  type ServerContext,
  type ServerOptions,
} from '@modelcontextprotocol/server';
import manifest from '../../../package.json' with { type: 'json' };
import { NovaError } from '../../../shared/errors.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { AssistantCaller } from '../../gateway/gate/call.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import type { Work } from '../../gateway/passthrough/parked-call.ts';
import { UnknownTicket } from '../../gateway/passthrough/parked-calls.ts';
import type { PassThrough } from '../../gateway/passthrough/pass-through.ts';
import { relayed } from '../../gateway/passthrough/relay.ts';
import { stepUpChallenge } from './challenges.ts';
import type { Channel } from './channel.ts';
import { errorResult, protocolError, unmetRequirement } from './errors.ts';

export interface Services {
  gateway: Gateway;
  passThrough: PassThrough;
}

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** The requests that both protocol eras share, each translated into one call on the gateway. */
export abstract class AssistantServer extends Server {
  protected readonly gateway: Gateway;
  protected readonly passThrough: PassThrough;
  protected readonly channel: Channel;

  constructor({ gateway, passThrough }: Services, channel: Channel, options?: ServerOptions) {
    super(
      { name: 'nova', title: 'Nova', version: manifest.version },
      { capabilities: CAPABILITIES, instructions: gateway.tools.instructions, ...options },
    );
    this.gateway = gateway;
    this.passThrough = passThrough;
    this.channel = channel;
    this.#serveTools();
    this.#serveResources();
    this.#servePrompts();
  }

  /** What the client said of itself, and how it can be asked for input: the part that differs by era. */
  protected abstract clientOf(
    context: ServerContext,
  ): Pick<AssistantCaller, 'capabilities' | 'logLevel' | 'requestInput'>;

  protected abstract perform<Result>(
    context: ServerContext,
    work: Work<Result>,
  ): Promise<Result | InputRequiredResult>;

  protected callerOf(context: ServerContext): AssistantCaller {
    const { mcpReq } = context;
    const { sender } = this.channel.requestOf(mcpReq.id);
    const { progressToken, ...meta } = mcpReq._meta ?? {};
    const client = this.clientOf(context);
    const caller: AssistantCaller = {
      ...sender,
      ...client,
      sessionId: context.sessionId,
      signal: mcpReq.signal,
    };
    if (Object.keys(meta).length > 0) caller.meta = meta;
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

  /** Turns a refusal into a protocol error, or into a challenge where signing in again would lift it. */
  protected async answer<Result>(
    context: ServerContext,
    run: () => Result | Promise<Result>,
  ): Promise<Result> {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      this.#offerStepUp(context, error);
      throw unmetRequirement(error, this.clientOf(context).capabilities, context) ?? protocolError(error);
    }
  }

  #offerStepUp(context: ServerContext, error: NovaError): void {
    if (error.code !== 'missing_permission') return;
    const { sender, reply } = this.channel.requestOf(context.mcpReq.id);
    const challenge = stepUpChallenge(this.gateway, sender.connectionId, error);
    if (challenge) reply.challenge?.(challenge);
  }

  #connectionOf({ mcpReq }: ServerContext): string {
    return this.channel.requestOf(mcpReq.id).sender.connectionId;
  }

  #serveTools(): void {
    this.setRequestHandler('tools/list', (_request, context) =>
      this.answer(context, () => ({ tools: this.gateway.tools.list(this.#connectionOf(context)) })),
    );
    this.setRequestHandler('tools/call', ({ params }, context) => this.#callTool(params.name, context));
  }

  async #callTool(name: string, context: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    const { gateway } = this;
    const { request, sender } = this.channel.requestOf(context.mcpReq.id);
    // The SDK's validated copy has lost any argument named __proto__.
    const args = (request.params?.arguments ?? {}) as JsonObject;
    try {
      return await this.perform(context, async (caller) =>
        this.projectCallToolResult(await gateway.tools.call(relayed(gateway, caller), name, args), undefined),
      );
    } catch (error) {
      if (!(error instanceof NovaError)) throw error;
      this.#offerStepUp(context, error);
      const isListed = (): boolean =>
        gateway.tools.list(sender.connectionId).some((tool) => tool.name === name);
      const isUnknownName = error.code === 'operation_not_found' && !isListed();
      if (isUnknownName || error instanceof UnknownTicket) throw protocolError(error);
      const unmet = unmetRequirement(error, this.clientOf(context).capabilities, context);
      if (unmet) throw unmet;
      return errorResult(error);
    }
  }

  #serveResources(): void {
    const { resources } = this.gateway;
    this.setRequestHandler('resources/list', (_request, context) =>
      this.answer(context, () => ({ resources: resources.list(this.#connectionOf(context)) })),
    );
    this.setRequestHandler('resources/templates/list', (_request, context) =>
      this.answer(context, () => ({ resourceTemplates: resources.templates(this.#connectionOf(context)) })),
    );
    this.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
      this.answer(context, () => this.perform(context, (caller) => resources.read(caller, uri))),
    );
  }

  #servePrompts(): void {
    const { prompts } = this.passThrough;
    this.setRequestHandler('prompts/list', (_request, context) =>
      this.answer(context, () => ({ prompts: prompts.list(this.#connectionOf(context)) })),
    );
    this.setRequestHandler('prompts/get', ({ params }, context) =>
      this.answer(context, () =>
        this.perform(context, (caller) => prompts.get(caller, params.name, params.arguments ?? {})),
      ),
    );
    this.setRequestHandler('completion/complete', ({ params }, context) =>
      this.answer(context, () => this.passThrough.complete(this.callerOf(context), params)),
    );
  }
}

export function ignoreGoneClient(): void {}
