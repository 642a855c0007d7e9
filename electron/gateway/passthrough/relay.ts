import type { ClientCapabilities, InputRequest } from '@modelcontextprotocol/server';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { mapStrings } from '../results/strings.ts';

function canAnswer({ elicitation, sampling, roots }: ClientCapabilities, request: InputRequest): boolean {
  switch (request.method) {
    case 'roots/list':
      return roots !== undefined;
    case 'sampling/createMessage':
      return (request.params.tools || request.params.toolChoice ? sampling?.tools : sampling) !== undefined;
    case 'elicitation/create':
      if (request.params.mode === 'url') return elicitation?.url !== undefined;
      // A client from before there were modes declares an empty object, and means forms.
      return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
    default:
      return false;
  }
}

export function withoutSecrets<Value>({ vault }: Gateway, workspaceId: string, value: Value): Value {
  return mapStrings(value, (text) => vault.mask(workspaceId, text));
}

/** The caller as an upstream gets it: what is sent back is masked, and only what the client can answer is asked. */
export function relayed(gateway: Gateway, caller: AssistantCaller): AssistantCaller {
  const { onProgress, onLog, onVisitComplete, requestInput, capabilities = {} } = caller;
  const { workspaceId } = gateway.gate.admission.connectionOf(caller);
  const masked = <Value>(value: Value): Value => withoutSecrets(gateway, workspaceId, value);
  return {
    ...caller,
    onProgress: onProgress && ((progress) => onProgress(masked(progress))),
    onLog: onLog && ((message) => onLog(masked(message))),
    onVisitComplete: onVisitComplete && ((id) => onVisitComplete(masked(id))),
    requestInput:
      requestInput &&
      (async (requests) => {
        const unanswerable = Object.values(requests).find((request) => !canAnswer(capabilities, request));
        if (unanswerable) throw new Error(`The assistant cannot answer ${unanswerable.method}.`);
        return requestInput(masked(requests));
      }),
  };
}
