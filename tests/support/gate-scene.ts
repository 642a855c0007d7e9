import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { InputOf, NovaError } from '../../shared/client/client.ts';
import { TestClock } from './clock.ts';
import { clientForTest } from './for-test.ts';
import { listenForTest } from './loopback.ts';
import type { ClientOptions } from './mcp-client.ts';
import { startTestNova } from './nova.ts';
import { startToolServer, type TestTool } from './tool-server.ts';

export const billingTools: TestTool[] = [
  { name: 'list_invoices', readOnly: true },
  {
    name: 'send_invoice',
    inputSchema: { type: 'object', properties: { to: { type: 'string' }, amount: { type: 'number' } } },
  },
  { name: 'void_invoice', annotations: { destructiveHint: true } },
];

export interface SceneOptions {
  tools?: TestTool[];
  source?: Partial<InputOf<'toolServers.register'>>;
  connection?: Partial<InputOf<'connections.create'>>;
  /** A Wednesday morning unless given. */
  at?: string;
}

/** Nova, one tool server named billing, and one assistant whose calls are not held. Closed with the test. */
export async function gateScene({ tools = billingTools, source, connection: fields, at }: SceneOptions = {}) {
  const clock = new TestClock(at ?? '2027-03-10T10:00:00Z');
  const [nova, upstream] = await Promise.all([startTestNova({ clock }), startToolServer({ tools })]);
  onTestFinished(async () => {
    await nova.close();
    await upstream.close();
  });
  const server = await nova.addServer('billing', upstream.url, source);
  const connection = await nova.addConnection({ approvalWaitMs: 0, ...fields });

  return {
    nova,
    clock,
    upstream,
    server,
    connection,
    /** Calls over REST, by a tool's own name or any other that the route takes. */
    call(name: string, args: Record<string, unknown> = {}, token = connection.token): Promise<any> {
      return nova.clientFor(token).operations.call({ id: name, arguments: args });
    },
    async mcp(options?: ClientOptions, token = connection.token) {
      return clientForTest(nova.url, token, options);
    },
    changeConnection: (changes: Omit<InputOf<'connections.update'>, 'id'>) =>
      nova.admin.connections.update({ id: connection.id, ...changes }),
    changeServer: (changes: Omit<InputOf<'toolServers.update'>, 'id'>) =>
      nova.admin.toolServers.update({ id: server.id, ...changes }),
    /** Gives the server other tools, and waits until Nova has listed them. */
    async replaceTools(next: TestTool[]) {
      await upstream.setTools(next, { notify: false });
      await nova.admin.toolServers.test({ id: server.id });
    },
    sent: () => upstream.calls.map(({ name }) => name),
  };
}

export async function refusalOf(request: Promise<unknown>): Promise<NovaError & { detail: any }> {
  const outcome = await request.then(
    (answer) => ({ answer }),
    (error: NovaError) => error,
  );
  if ('answer' in outcome) throw new Error(`Expected a refusal, but got ${JSON.stringify(outcome.answer)}`);
  return outcome;
}

/** A webhook receiver on loopback. An answer of undefined leaves the request hanging. */
export async function startReceiver(
  answer: (event: any) => { status?: number; body?: unknown; after?: Promise<unknown> } | undefined,
) {
  const received: { body: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      received.push({ body, headers: request.headers });
      const reply = answer(JSON.parse(body));
      await reply?.after;
      if (reply) response.writeHead(reply.status ?? 200).end(JSON.stringify(reply.body));
    });
  });
  return { url: `http://127.0.0.1:${await listenForTest(server)}/hook`, received };
}
