import type {
  ClientCapabilities,
  InputRequests,
  InputResponses,
  LoggingLevel,
  LoggingMessageNotificationParams,
  Progress,
  Prompt,
  Resource,
  ResourceTemplateType,
  ServerCapabilities,
} from '@modelcontextprotocol/client';
import type { TextOrSecret } from '../../shared/contract/sources.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { OperationDefinition } from '../store/source-records.ts';

export type {
  ApiRecord,
  OperationDefinition,
  SourceRecord,
  ToolServerRecord,
} from '../store/source-records.ts';

/** The way back to the client that made a call, whichever protocol era it speaks. */
export interface Caller {
  connectionId: string;
  /** Aborted only when the client has cancelled or gone, never after a normal finish. */
  signal: AbortSignal;
  /** What the client can be asked for: elicitation, sampling and roots. */
  capabilities?: ClientCapabilities;
  /** The request's own `_meta`, without the protocol's reserved keys. */
  meta?: JsonObject;
  logLevel?: LoggingLevel;
  onProgress?: (progress: Progress) => void;
  onLog?: (message: LoggingMessageNotificationParams) => void;
  /** Asks the client for one round of input. The answers come back under the same keys. */
  requestInput?: (requests: InputRequests) => Promise<InputResponses>;
  /** The server has what it sent the person to a URL for. This may come long after the call has ended. */
  onVisitComplete?: (elicitationId: string) => void;
}

/** What a source has besides its operations. */
export interface Offerings {
  /** How the source describes itself; a signal for search. */
  about: string;
  capabilities: ServerCapabilities;
  resources: Resource[];
  resourceTemplates: ResourceTemplateType[];
  prompts: Prompt[];
  /** Operations that could not be used, each with its reason. */
  withheld: { name: string; reason: string }[];
}

/** Everything that a source offers, read to its last page. */
export interface Listing extends Offerings {
  operations: OperationDefinition[];
}

export interface Health {
  status: 'ready' | 'unavailable' | 'auth_required';
  problem: string | null;
}

/** A source's access to secrets. Reading throws `secrets_locked` while the keychain withholds the key. */
export interface Credentials {
  /** A secret's current value, or the text itself. */
  reveal(value: TextOrSecret): string;
  /** Has a value made from secrets, such as a Basic header or an access token, masked like them. */
  conceal(workspaceId: string, value: string): void;
  mask(workspaceId: string, text: string): string;
  /** A source's OAuth state, kept encrypted and replaced in one write. */
  loadSignIn(sourceId: string): JsonObject | undefined;
  saveSignIn(source: { id: string; workspaceId: string }, state: JsonObject | undefined): Promise<void>;
}
