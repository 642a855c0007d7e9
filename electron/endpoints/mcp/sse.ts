import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import type { Clock } from '../../platform/clock.ts';
import { canCarry } from '../backlog.ts';
import { methodNotAllowed } from './errors.ts';
import { keepAlive } from './event-stream.ts';
import { SSE_MESSAGES_PATH } from './paths.ts';
import type { Sessions } from './sessions.ts';
import { classify, messagesOf, type Visit } from './visit.ts';

/** `/sse`: the HTTP+SSE transport of 2024-11-05. A session lasts as long as its one stream. */
export async function serveSse(visit: Visit, sessions: Sessions, clock: Clock): Promise<void> {
  const { request, response } = visit;
  const url = new URL(request.url ?? '', 'http://nova');
  const method = url.pathname === SSE_MESSAGES_PATH ? 'POST' : 'GET';
  if (request.method !== method) throw methodNotAllowed(response, method);
  if (method === 'GET') return openStream(visit, sessions, clock);

  const session = sessions.use(visit.sender.connectionId, url.searchParams.get('sessionId') ?? '');
  classify(visit);
  session.channel.receive(messagesOf(visit), visit.sender, {
    send: (message) => session.send(message),
    finish: (answer, onLost) => answer && session.answer(answer, onLost),
  });
  response.writeHead(202).end();
}

async function openStream(
  { response, sender, backlog }: Visit,
  sessions: Sessions,
  clock: Clock,
): Promise<void> {
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  const transport = new SSEServerTransport(SSE_MESSAGES_PATH, response);
  const session = await sessions.open(sender.connectionId, transport.sessionId);
  if (response.destroyed) return sessions.end(session);
  response.once('close', () => sessions.end(session));
  await transport.start();
  keepAlive(clock, response);
  const send = (message: JSONRPCMessage): boolean => {
    if (!canCarry(response, message)) return false;
    transport.send(message).catch(() => response.destroy());
    backlog.watch(response);
    return true;
  };
  session.listenOn({ send }, response);
}
