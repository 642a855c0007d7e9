import { isJsonObject } from '../../../shared/json.ts';
import { LISTS, routingHeaders, type Deliver, type Message, type Request } from './messages.ts';
import { keepOpen, readMessages, type Wire } from './wire.ts';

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
  let acknowledged = false;
  let refused = false;
  const receive: Deliver = (message) => {
    const isAcknowledgement = message.method === 'notifications/subscriptions/acknowledged';
    if (isAcknowledgement && acknowledged) changesToAssume(message).forEach(deliver);
    // A result only says that this run of Nova is ending.
    else if (!message.result) deliver(message);
    acknowledged ||= isAcknowledgement;
    refused ||= message.error !== undefined;
  };
  return keepOpen(signal, async () => {
    await readMessages(
      await wire.send({ message: request, headers: routingHeaders(request), signal }),
      receive,
    );
    return !refused;
  });
}
