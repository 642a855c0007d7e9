import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  ResourceNotFoundError,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { startToolServer, type TestTool } from '../support/tool-server.ts';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const SILENCE = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=';

const text = (words: string) => ({ type: 'text', text: words });
const image = { type: 'image', data: PIXEL, mimeType: 'image/png' };
const embedded = (uri: string) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'An embedded note.' },
});

const form = (properties: object) => ({
  method: 'elicitation/create',
  params: { message: 'Fill this in.', requestedSchema: { type: 'object', properties } },
});
const askName = form({ name: { type: 'string' } });
const askModel = {
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: text('Say hello.') }], maxTokens: 20 },
};
const askRoots = { method: 'roots/list', params: {} };

/** Asks each round of questions in turn, and then reports the last answers. */
function asking(...rounds: Record<string, object>[]) {
  return (_args: unknown, { mcpReq }: ServerContext) => {
    const round = Number(mcpReq.requestState() ?? 0);
    const answered = Object.keys(rounds[round]!).every((key) => mcpReq.inputResponses?.[key]);
    const next = answered ? round + 1 : round;
    if (next === rounds.length) return `state-ok ${JSON.stringify(mcpReq.inputResponses)}`;
    return { resultType: 'input_required', inputRequests: rounds[next], requestState: `${next}` };
  };
}

/** Does something three times, a moment apart. */
function thrice(step: (index: number, context: ServerContext) => Promise<void>) {
  return async (_args: unknown, context: ServerContext) => {
    for (const index of [0, 1, 2]) {
      await step(index, context);
      await sleep(20);
    }
    return 'Done.';
  };
}

const logging = thrice((index, { mcpReq }) => mcpReq.log('info', `Step ${index}`));
const choices = (...values: string[]) => values.map((value) => ({ const: value, title: `The ${value}` }));

const behaviours: Record<string, TestTool['run']> = {
  test_simple_text: () => 'Plain text.',
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', data: SILENCE, mimeType: 'audio/wav' }] }),
  test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
  test_multiple_content_types: () => ({ content: [text('Three kinds.'), image, embedded('test://mixed')] }),
  test_error_handling: () => ({ isError: true, content: [text('This tool always fails.')] }),
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_tool_with_progress: thrice(async (index, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: index * 50, total: 100 };
    await mcpReq.notify({ method: 'notifications/progress', params });
  }),
  test_sampling: asking({ reply: askModel }),
  test_missing_capability: asking({ reply: askModel }),
  test_elicitation: asking({ user: form({ username: { type: 'string' }, email: { type: 'string' } }) }),
  test_streaming_elicitation: asking({ user_name: askName }),
  test_elicitation_sep1034_defaults: asking({
    profile: form({
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asking({
    picks: form({
      untitledSingle: { type: 'string', enum: ['option1', 'option2'] },
      titledSingle: { type: 'string', oneOf: choices('value1', 'value2') },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2'] } },
      titledMulti: { type: 'array', items: { anyOf: choices('value1', 'value2') } },
    }),
  }),
  test_input_required_result_elicitation: asking({ user_name: askName }),
  test_input_required_result_sampling: asking({ capital_question: askModel }),
  test_input_required_result_list_roots: asking({ client_roots: askRoots }),
  test_input_required_result_request_state: asking({ confirm: form({ ok: { type: 'boolean' } }) }),
  test_input_required_result_tampered_state: asking({ confirm: form({ ok: { type: 'boolean' } }) }),
  test_input_required_result_multiple_inputs: asking({
    user_name: askName,
    greeting: askModel,
    client_roots: askRoots,
  }),
  test_input_required_result_multi_round: asking(
    { step1: askName },
    { step2: form({ color: { type: 'string' } }) },
  ),
  test_input_required_result_capabilities(args, context) {
    const declared = (context.mcpReq.envelope as any)?.[CLIENT_CAPABILITIES_META_KEY] ?? {};
    return asking({
      ...(declared.elicitation && { user_name: askName }),
      ...(declared.sampling && { greeting: askModel }),
    })(args, context);
  },
};

const prompts: Record<string, (args: any, context: ServerContext) => unknown> = {
  test_simple_prompt: () => [text('A plain prompt.')],
  test_prompt_with_arguments: ({ arg1, arg2 }) => [text(`First ${arg1}, then ${arg2}.`)],
  test_prompt_with_embedded_resource: ({ resourceUri }) => [embedded(resourceUri), text('Read it.')],
  test_prompt_with_image: () => [image, text('Describe it.')],
  test_input_required_result_prompt(args, context) {
    const answer = asking({ user_context: form({ context: { type: 'string' } }) })(args, context);
    return typeof answer === 'string' ? [text(answer)] : answer;
  },
};

const resources: Record<string, object> = {
  'test://static-text': { mimeType: 'text/plain', text: 'A fixed text.' },
  'test://static-binary': { mimeType: 'image/png', blob: PIXEL },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
};

function offerResources(server: Server) {
  server.setRequestHandler('resources/list', () => ({
    resources: Object.keys(resources).map((uri) => ({ uri, name: uri, description: `The ${uri} resource.` })),
  }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', name: 'record' }],
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }): any => {
    const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
    const content = id ? { mimeType: 'application/json', text: JSON.stringify({ id }) } : resources[uri];
    if (!content) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, ...content }] };
  });
  server.setRequestHandler('resources/subscribe', () => ({}));
  server.setRequestHandler('resources/unsubscribe', () => ({}));
}

function offerPrompts(server: Server, addedNames: string[]) {
  server.setRequestHandler('prompts/list', () => ({
    prompts: [...Object.keys(prompts), ...addedNames].map((name) => ({ name, description: `The ${name}.` })),
  }));
  server.setRequestHandler('prompts/get', ({ params }, context): any => {
    const answer = prompts[params.name]?.(params.arguments ?? {}, context) ?? [];
    return Array.isArray(answer)
      ? { messages: answer.map((content) => ({ role: 'user', content })) }
      : answer;
  });
  server.setRequestHandler('completion/complete', ({ params }) => ({
    completion: { values: [`${params.argument.value}ing`] },
  }));
}

/** The tools, prompts and resources that the suite's server scenarios call for. */
export async function startFixtureServer(era: 'legacy' | 'modern') {
  const addedPrompts: string[] = [];
  const tools: TestTool[] = Object.entries(behaviours).map(([name, run]) => ({ name, run }));
  tools.push(
    {
      name: 'test_trigger_tool_change',
      async run() {
        tools.push({ name: `added_tool_${tools.length}` });
        await fixture.setTools(tools);
        return 'Added a tool.';
      },
    },
    {
      name: 'test_trigger_prompt_change',
      async run() {
        addedPrompts.push(`added_prompt_${addedPrompts.length}`);
        await fixture.promptsChanged();
        return 'Added a prompt.';
      },
    },
  );
  const fixture = await startToolServer({
    era,
    tools,
    setUp(server) {
      server.registerCapabilities({
        resources: { subscribe: true, listChanged: true },
        prompts: { listChanged: true },
        completions: {},
      });
      offerResources(server);
      offerPrompts(server, addedPrompts);
    },
  });
  return fixture;
}
