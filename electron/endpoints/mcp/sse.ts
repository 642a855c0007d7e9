import { isRequest } from './channel.ts';
import { methodNotAllowed } from './errors.ts';
import { EventStream } from './event-stream.ts';
import { classify, messagesOf, type McpHttpRequest } from './http-request.ts';
import { SSE_MESSAGES_PATH } from './paths.ts';
import type { McpSessions } from './sessions.ts';

/** `/sse`: the HTTP+SSE transport of 2024-11-05. A session lasts as long as its one stream. */
export async function serveSse(incoming: McpHttpRequest, sessions: McpSessions): Promise<void> {
  const { request, response } = incoming;
  const url = new URL(request.url ?? '', 'http://nova');
  const method = url.pathname === SSE_MESSAGES_PATH ? 'POST' : 'GET';
  if (request.method !== method) throw methodNotAllowed(response, method);
  if (method === 'GET') return openStream(incoming, sessions);

  const session = sessions.use(incoming.sender.connectionId, url.searchParams.get('sessionId') ?? '');
  // Only to refuse what is not JSON-RPC.
  classify(incoming);
  const messages = messagesOf(incoming);
  let unanswered = messages.filter(isRequest).length;
  const claim = unanswered > 0 ? incoming.intake.keep() : undefined;
  session.channel.receive(messages, incoming.sender, {
    backlog: incoming.backlog,
    send: (message) => session.send(message),
    finish(answer, report) {
      if (--unanswered === 0) claim?.release();
      if (answer) session.answer(answer, report);
    },
  });
  response.writeHead(202).end();
}

async function openStream(
  { response, sender, backlog, clock }: McpHttpRequest,
  sessions: McpSessions,
): Promise<void> {
  const session = await sessions.open(sender);
  if (response.destroyed) return sessions.end(session);
  response.once('close', () => sessions.end(session));
  const opening = `event: endpoint\ndata: ${SSE_MESSAGES_PATH}?sessionId=${session.id}`;
  session.listenOn(new EventStream(response, { clock, backlog, opening }), response);
}
