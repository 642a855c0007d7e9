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
import type { NovaError } from '../../../shared/errors.ts';
import type { AssistantCaller } from '../../gateway/gate/call.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import type { Work } from '../../gateway/passthrough/parked-call.ts';
import type { PassThrough } from '../../gateway/passthrough/pass-through.ts';
import { relayed } from '../../gateway/passthrough/relay.ts';
import { stepUpChallenge } from './challenges.ts';
import type { Channel } from './channel.ts';
import { errorResult, protocolError } from './errors.ts';

export interface Services {
  gateway: Gateway;
  passThrough: PassThrough;
}

export type ClientTraits = Pick<
  AssistantCaller,
  'capabilities' | 'logLevel' | 'requestInput' | 'onVisitComplete'
>;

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
      ...open.sender,
      ...client,
      sessionId: context.sessionId,
      signal: mcpReq.signal,
      ifAnswerIsLost: (react) => (open.onLost = react),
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

  /** Turns a refusal into a protocol error. */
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

  /** A failure as the client may see it. Where signing in again would lift it, the client is challenged to. */
  #refusal({ mcpReq }: ServerContext, failure: unknown): NovaError {
    if (failure instanceof ProtocolError || mcpReq.signal.aborted) throw failure;
    const error = this.gateway.explain(failure);
    const { sender, reply } = this.channel.requestOf(mcpReq.id);
    const challenge = stepUpChallenge(this.gateway, sender.connectionId, error);
    if (challenge) reply.challenge?.(challenge);
    return error;
  }

  #connectionOf({ mcpReq }: ServerContext): string {
    return this.channel.requestOf(mcpReq.id).sender.connectionId;
  }

  /** The SDK has validated them, but its copy has lost any argument named __proto__. */
  #argumentsOf<Value>({ mcpReq }: ServerContext): Record<string, Value> {
    return (this.channel.requestOf(mcpReq.id).request.params?.arguments ?? {}) as Record<string, Value>;
  }

  #serveTools(): void {
    this.setRequestHandler('tools/list', (_request, context) =>
      this.answer(context, () => ({ tools: this.gateway.tools.list(this.#connectionOf(context)) as Tool[] })),
    );
    this.setRequestHandler('tools/call', ({ params }, context) => this.#callTool(params.name, context));
  }

  async #callTool(name: string, context: ServerContext): Promise<CallToolResult | InputRequiredResult> {
    const { gateway } = this;
    const args = this.#argumentsOf(context);
    try {
      return await this.perform(context, async (caller) =>
        this.projectCallToolResult(await gateway.tools.call(relayed(gateway, caller), name, args), undefined),
      );
    } catch (failure) {
      const error = this.#refusal(context, failure);
      if (error.code === 'operation_not_found' && !gateway.tools.isBuiltIn(name)) throw protocolError(error);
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
        this.perform(context, (caller) =>
          prompts.get(caller, params.name, this.#argumentsOf<string>(context)),
        ),
      ),
    );
    this.setRequestHandler('completion/complete', ({ params }, context) =>
      this.answer(context, () => this.passThrough.complete(this.callerOf(context), params)),
    );
  }
}

export function ignoreGoneClient(): void {}
