import { isJsonObject } from '../../../shared/json.ts';
import { LISTS, statelessHeaders, type Deliver, type BridgeMessage, type Request } from './messages.ts';
import { keepOpen, readMessages, type NovaHttp } from './nova-http.ts';

const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';

/** Reports every subscribed list as changed, since notifications were missed while the stream was down. */
function changesToAssume({ params }: BridgeMessage): BridgeMessage[] {
  const wanted = isJsonObject(params?.notifications) ? params.notifications : {};
  return LISTS.filter((list) => wanted[`${list}ListChanged`] === true).map((list) => ({
    jsonrpc: '2.0',
    method: `notifications/${list}/list_changed`,
    params: { _meta: params?._meta },
  }));
}

/** Serves a `subscriptions/listen` as one unbroken stream, even if Nova restarts. */
export function subscribe(
  http: NovaHttp,
  request: Request,
  signal: AbortSignal,
  deliver: Deliver,
): Promise<void> {
  let acknowledgements = 0;
  return keepOpen(signal, async () => {
    const before = acknowledgements;
    let refused = false;
    const response = await http.send({ message: request, headers: statelessHeaders(request), signal });
    await readMessages(response, (message) => {
      const isAnswer = message.method === undefined;
      // After the acknowledgement, an answer only means that Nova is shutting down.
      if (isAnswer && acknowledgements > before) return;
      refused ||= isAnswer;
      const isRepeat = message.method === ACKNOWLEDGED && ++acknowledgements > 1;
      for (const news of isRepeat ? changesToAssume(message) : [message]) deliver(news);
    });
    return !refused;
  });
}
