import type { GetPromptResult, Prompt } from '@modelcontextprotocol/server';
import type { PromptFields } from '../../../shared/contract/prompts.ts';
import { NovaError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import type { Help } from '../../help/help.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { AssistantCaller } from '../call/call.ts';
import type { ReadGate } from '../gate/read-gate.ts';
import type { Offer, Target, Offers, Viewer } from './offers.ts';
import type { Resources } from './resources.ts';
import type { ServerReads } from './server-reads.ts';

type Arguments = Record<string, string>;

export const HELP_PROMPT = {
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

/** Replaces placeholders in one pass, so a value is never read as a placeholder. Undeclared ones are left alone. */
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

interface Needs {
  store: Store;
  vault: Vault;
  help: Help;
  readGate: ReadGate;
  offers: Offers;
  serverReads: ServerReads;
  resources: Resources;
}

/** Nova's prompt, the workspace's own, and those of the servers that a connection may read. */
export class Prompts {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  list(viewer: Viewer): Prompt[] {
    const own = this.#own(viewer).map(({ name, description, arguments: declared }) => ({
      name,
      description,
      arguments: declared,
    }));
    const upstream = this.#needs.offers
      .readable(viewer)
      .flatMap((offer) =>
        offer.offerings.prompts.map((prompt) => ({ ...prompt, name: listedName(offer, prompt) })),
      );
    // A workspace's prompt replaces Nova's prompt of the same name.
    const builtIn = own.some(({ name }) => name === HELP_PROMPT.name) ? [] : [HELP_PROMPT];
    return [...builtIn, ...own, ...upstream];
  }

  /** The upstream prompt of this name; undefined for one of Nova's or the workspace's. */
  locate(viewer: Viewer, name: string): Target | undefined {
    if (name === HELP_PROMPT.name || this.#own(viewer).some((own) => own.name === name)) return undefined;
    for (const offer of this.#needs.offers.all(viewer)) {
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
    const target = await this.#needs.serverReads.locate(caller, label, () => this.locate(caller, name));
    if (target) return this.#getUpstream(caller, target, args);
    const own = this.#own(caller).find((prompt) => prompt.name === name);
    return this.#needs.readGate.fromNova(own ? 'ownPrompt' : 'manual', { caller, label, params: args }, () =>
      own ? userMessage(own.description, fillIn(own, args)) : this.#answerWithHelp(args),
    );
  }

  #own(viewer: Viewer): PromptFields[] {
    const { connections, prompts } = this.#needs.store;
    const connection = connections.get(viewer.connectionId);
    return connection ? prompts.in(connection.workspaceId) : [];
  }

  async #getUpstream(caller: AssistantCaller, target: Target, args: Arguments): Promise<GetPromptResult> {
    const { vault, serverReads, resources } = this.#needs;
    const { server, name } = target;
    const { messages, ...rest } = await serverReads.ask(caller, target, 'prompts/get', {
      name,
      arguments: args,
    });
    const adopt = resources.linkAdopter(caller, server);
    return {
      ...vault.maskJson(server.workspaceId, rest),
      messages: messages.map(({ role, content }) => ({
        role,
        content: serverReads.present(server, adopt(content)),
      })),
    };
  }

  async #answerWithHelp(args: Arguments): Promise<GetPromptResult> {
    const question = valuesFor(HELP_PROMPT.arguments, args).get('question') ?? '';
    const hits = await this.#needs.help.search(question, HELP_PAGES);
    const passages = hits.map(({ key, title, excerpt }) => `From "${title}" (page key: ${key}):\n${excerpt}`);
    const instructions =
      'Answer this question about Nova from its manual, and name the page that you used. Call search_help and get_help_article where you need more. If the manual does not say, say so.';
    return userMessage(
      HELP_PROMPT.description,
      [instructions, `Question: ${question}`, ...passages].join('\n\n'),
    );
  }
}
