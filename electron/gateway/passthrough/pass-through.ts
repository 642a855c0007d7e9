import type { CompleteRequestParams, CompleteResult } from '@modelcontextprotocol/server';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { ListWatch, type Lists } from './list-watch.ts';
import { ParkedCalls } from './parked-calls.ts';
import { Prompts } from './prompts.ts';
import { withoutSecrets } from './relay.ts';
import { Subscriptions } from './subscriptions.ts';
import { askUpstream } from './upstream.ts';

/** All of MCP that is not a tool call, for as long as assistants are connected. */
export class PassThrough {
  readonly prompts: Prompts;
  readonly lists: ListWatch;
  readonly subscriptions: Subscriptions;
  readonly parkedCalls: ParkedCalls;
  readonly #gateway: Gateway;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
    this.prompts = new Prompts(gateway);
    this.lists = new ListWatch((connectionId) => this.#listsOf(connectionId));
    this.subscriptions = new Subscriptions(gateway);
    this.parkedCalls = new ParkedCalls(gateway.clock);
    gateway.events.on('listsChanged', () => this.lists.recheck());
  }

  /** Suggests values for an argument of a prompt or a resource template. */
  async complete(caller: AssistantCaller, request: CompleteRequestParams): Promise<CompleteResult> {
    const { ref, argument, context } = request;
    const target =
      ref.type === 'ref/prompt'
        ? this.prompts.locate(caller.connectionId, ref.name)
        : this.#gateway.resources.locate(caller.connectionId, ref.uri);
    if (!target?.offerings.capabilities.completions) return { completion: { values: [] } };
    const original = ref.type === 'ref/prompt' ? { ...ref, name: target.name } : { ...ref, uri: target.name };
    const params = { ref: original, argument, context };
    const result = await askUpstream(this.#gateway, caller, target, 'completion/complete', params);
    return withoutSecrets(this.#gateway, target.server.workspaceId, result);
  }

  #listsOf(connectionId: string): Lists | undefined {
    const { store, tools, resources } = this.#gateway;
    if (!store.connections.get(connectionId)) return undefined;
    try {
      return {
        tools: tools.list(connectionId),
        prompts: this.prompts.list(connectionId),
        resources: [resources.list(connectionId), resources.templates(connectionId)],
      };
    } catch (error) {
      // Nobody asked, so there is nobody to answer: it is logged, and the next change tries again.
      this.#gateway.explain(error);
      return undefined;
    }
  }
}
