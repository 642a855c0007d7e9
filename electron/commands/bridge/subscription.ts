import { isJsonObject } from '../../../shared/json.ts';
import { LISTS, routingHeaders, type Deliver, type Message, type Request } from './messages.ts';
import { keepOpen, readMessages, type Wire } from './wire.ts';

const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';

/** Any list may have changed while nobody listened. */
function changesToAssume({ params }: Message): Message[] {
  const wanted = isJsonObject(params?.notifications) ? params.notifications : {};
  return LISTS.filter((list) => wanted[`${list}ListChanged`] === true).map((list) => ({
    jsonrpc: '2.0',
    method: `notifications/${list}/list_changed`,
    params: { _meta: params?._meta },
  }));
}

/** Serves a `subscriptions/listen` as one unbroken stream, however often Nova restarts under it. */
export function subscribe(
  wire: Wire,
  request: Request,
  signal: AbortSignal,
  deliver: Deliver,
): Promise<void> {
  let acknowledgements = 0;
  return keepOpen(signal, async () => {
    const before = acknowledgements;
    let refused = false;
    const response = await wire.send({ message: request, headers: routingHeaders(request), signal });
    await readMessages(response, (message) => {
      const isAnswer = message.method === undefined;
      // After the acknowledgement, an answer only says that this run of Nova is ending.
      if (isAnswer && acknowledgements > before) return;
      refused ||= isAnswer;
      const isRepeat = message.method === ACKNOWLEDGED && ++acknowledgements > 1;
      for (const news of isRepeat ? changesToAssume(message) : [message]) deliver(news);
    });
    return !refused;
  });
}
