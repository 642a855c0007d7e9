import { NovaError } from '../../shared/errors.ts';
import { consentAt } from '../support/tool-server-oauth.ts';
import { callerOf, createTestPool } from '../support/tool-server-pool.ts';

export interface Scenario {
  serverUrl: string;
  client_id?: string;
  client_secret?: string;
  toolCalls?: { name: string; arguments: object }[];
}

/** Nova never repeats a sign-in by itself. This is how often the person does. */
const SIGN_INS = 3;

/** Plays an assistant that accepts each form as it is filled in by default, so the defaults must reach it. */
const assistant = callerOf({
  capabilities: { elicitation: { form: {} }, roots: {} },
  async requestInput(requests) {
    const accept = ({ params }: any) => {
      const fields = Object.entries<any>(params.requestedSchema.properties);
      return {
        action: 'accept',
        content: Object.fromEntries(fields.map(([name, field]) => [name, field.default ?? true])),
      };
    };
    return Object.fromEntries(
      Object.entries(requests).map(([key, request]) => [key, accept(request)]),
    ) as any;
  },
});

function exampleArguments({ properties = {} }: any) {
  const simple = Object.entries<any>(properties).filter(
    ([, { type }]) => type === 'number' || type === 'string',
  );
  return Object.fromEntries(simple.map(([name, { type }]) => [name, type === 'number' ? 2 : 'text']));
}

/** Does what a person and their assistant would: adds the server, signs in when asked to, and uses all that it offers. */
export async function drive(scenario: Scenario): Promise<void> {
  const nova = createTestPool();
  nova.secrets.set('sec_client', scenario.client_secret ?? 'unused');
  const ownClient = scenario.client_id && { clientId: scenario.client_id, clientSecretId: 'sec_client' };
  const auth = { type: 'oauth', ...ownClient };
  const server = nova.record({ transport: 'http', url: scenario.serverUrl, allowPrivateNetwork: true, auth });

  async function useEverything() {
    await nova.pool.ready(server, assistant);
    const { operations, resources, prompts } = nova.listings.get(server.id)!;
    const calls =
      scenario.toolCalls ??
      operations.map(({ name, inputSchema }) => ({ name, arguments: exampleArguments(inputSchema) }));
    await Promise.all([
      ...calls.map((call) => nova.call(server, call.name, call.arguments, assistant)),
      ...resources.map(({ uri }) => nova.pool.request(server, 'resources/read', { uri }, assistant)),
      ...prompts.map(({ name }) => nova.pool.request(server, 'prompts/get', { name }, assistant)),
    ]);
  }

  try {
    for (let signIns = 0; ; signIns++) {
      try {
        return await useEverything();
      } catch (error) {
        if (!(error instanceof NovaError) || !error.detail.needs_sign_in || signIns === SIGN_INS) throw error;
        const page = await consentAt((await nova.signIns.start(server))!);
        if (!page.includes('is signed in')) throw new Error(page, { cause: error });
      }
    }
  } finally {
    await nova.close();
  }
}
