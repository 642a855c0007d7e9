import type { GetPromptResult, Prompt } from '@modelcontextprotocol/server';
import type { PromptFields } from '../../../shared/contract/prompts.ts';
import { NovaError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { offersOf, readableOffers, type Offer, type Target } from './offers.ts';
import { withoutSecrets } from './relay.ts';
import { askUpstream, locateFor, presentBlock } from './upstream.ts';

type Arguments = Record<string, string>;

const HELP_PROMPT = {
  name: 'answer_with_help',
  title: 'Ask about Nova',
  description: "Answers a question about Nova from Nova's own manual.",
  arguments: [{ name: 'question', description: 'What you want to know.', required: true }],
} satisfies Prompt;

const HELP_PAGES = 3;

function listedName({ server }: Offer, prompt: Prompt): string {
  return `${server.name}__${prompt.name}`;
}

function userMessage(description: string, text: string): GetPromptResult {
  return { description, messages: [{ role: 'user', content: { type: 'text', text } }] };
}

/** The value of each declared argument, empty where an optional one was left out. */
function valuesFor(declared: PromptFields['arguments'], args: Arguments): Map<string, string> {
  const given = new Map(Object.entries(args));
  const missing = declared
    .filter(({ name, required }) => required && !given.has(name))
    .map(({ name }) => name);
  if (missing.length === 0) return new Map(declared.map(({ name }) => [name, given.get(name) ?? '']));
  throw new NovaError('invalid_arguments', `This prompt needs a value for ${missing.join(', ')}.`, {
    problems: missing.map((name) => ({ path: `/${name}`, message: 'is required' })),
  });
}

/** In one pass, so a value is never taken for a placeholder. Braces around anything undeclared stay. */
function fillIn(prompt: PromptFields, args: Arguments): string {
  const values = valuesFor(prompt.arguments, args);
  let length = prompt.content.length;
  return prompt.content.replace(/\{\{\s*([\w-]+)\s*\}\}/g, (whole, name: string) => {
    const value = values.get(name) ?? whole;
    length += value.length - whole.length;
    if (length <= limits.requestBytes) return value;
    throw new NovaError(
      'payload_too_large',
      'With these arguments the prompt is too long. Use shorter ones.',
    );
  });
}

/** Nova's prompt, the workspace's own, and those of the servers that a connection may read. */
export class Prompts {
  readonly #gateway: Gateway;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  list(connectionId: string): Prompt[] {
    const own = this.#own(connectionId).map(({ name, description, arguments: declared }) => ({
      name,
      description,
      arguments: declared,
    }));
    const upstream = readableOffers(this.#gateway, connectionId).flatMap((offer) =>
      offer.offerings.prompts.map((prompt) => ({ ...prompt, name: listedName(offer, prompt) })),
    );
    // A workspace may put a prompt of its own in the place of Nova's.
    const builtIn = own.some(({ name }) => name === HELP_PROMPT.name) ? [] : [HELP_PROMPT];
    return [...builtIn, ...own, ...upstream];
  }

  /** The upstream prompt of this name; undefined for one of Nova's or the workspace's. */
  locate(connectionId: string, name: string): Target | undefined {
    if (name === HELP_PROMPT.name || this.#own(connectionId).some((own) => own.name === name))
      return undefined;
    for (const offer of offersOf(this.#gateway, connectionId)) {
      const prompt = offer.offerings.prompts.find((offered) => listedName(offer, offered) === name);
      if (prompt) return { ...offer, name: prompt.name };
    }
    throw new NovaError(
      'prompt_not_found',
      'There is no prompt of that name. List the prompts to see what there is.',
    );
  }

  async get(caller: AssistantCaller, name: string, args: Arguments): Promise<GetPromptResult> {
    const label = `prompts/get ${name}`;
    const target = await locateFor(this.#gateway, caller, label, () =>
      this.locate(caller.connectionId, name),
    );
    if (target) return this.#getUpstream(caller, target, args);
    const own = this.#own(caller.connectionId).find((prompt) => prompt.name === name);
    const { gate } = this.#gateway;
    const request = { label, params: args, anyHour: !own };
    return gate.passThrough(caller, null, request, () =>
      own ? userMessage(own.description, fillIn(own, args)) : this.#answerWithHelp(args),
    );
  }

  #own(connectionId: string): PromptFields[] {
    const { connections, prompts } = this.#gateway.store;
    const connection = connections.get(connectionId);
    return connection ? prompts.in(connection.workspaceId) : [];
  }

  async #getUpstream(caller: AssistantCaller, target: Target, args: Arguments): Promise<GetPromptResult> {
    const gateway = this.#gateway;
    const { server, name } = target;
    const { messages, ...rest } = await askUpstream(gateway, caller, target, 'prompts/get', {
      name,
      arguments: args,
    });
    const adopt = gateway.resources.linkAdopter(caller.connectionId, server);
    return {
      ...withoutSecrets(gateway, server.workspaceId, rest),
      messages: messages.map(({ role, content }) => ({
        role,
        content: presentBlock(gateway, server, adopt(content)),
      })),
    };
  }

  async #answerWithHelp(args: Arguments): Promise<GetPromptResult> {
    const question = valuesFor(HELP_PROMPT.arguments, args).get('question') ?? '';
    const hits = await this.#gateway.help.search(question, HELP_PAGES);
    const passages = hits.map(({ key, title, excerpt }) => `From "${title}" (page key: ${key}):\n${excerpt}`);
    const instructions =
      'Answer this question about Nova from its manual, and name the page that you used. Call search_help and get_help_article where you need more. If the manual does not say, say so.';
    return userMessage(
      HELP_PROMPT.description,
      [instructions, `Question: ${question}`, ...passages].join('\n\n'),
    );
  }
}
