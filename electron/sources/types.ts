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
  Root,
  ServerCapabilities,
} from '@modelcontextprotocol/client';
import type { TextOrSecret } from '../../shared/contract/sources.ts';
import type { NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { OperationDefinition, SourceRecord } from '../store/source-records.ts';

export type {
  ApiRecord,
  OperationDefinition,
  SourceRecord,
  ToolServerRecord,
} from '../store/source-records.ts';

export type SourceOfKind<Kind extends SourceRecord['kind']> = Extract<SourceRecord, { kind: Kind }>;

/** Who makes a call, and where they work. This decides which process of a local server gets it. */
export interface CallOrigin {
  connectionId: string;
  /** Absent for a client that has neither a bridge nor an MCP session. */
  clientSession?: { id: string; ended: Promise<void>; isResumed: boolean } | undefined;
  project?: string | null;
  /** The folders that the client works in, if it has said so. */
  roots?: Root[] | undefined;
}

/** The client that made a call, and the ways to send it messages, in either protocol era. */
export interface Caller extends CallOrigin {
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
  /** Called when the server reports that the person has finished at a URL, perhaps long after the call ended. */
  onElicitationComplete?: (elicitationId: string) => void;
  /** Called if the call goes to another process than this client's last call to the same server did. */
  onProcessReplaced?: () => void;
  /**
   * The gate's final check. A source must call it just before each time it writes the call to the network, and must
   * fail the call if it returns false. This is also how the gate learns that the call was sent.
   */
  maySend?: () => boolean;
  /** The gate will not try again, so a failure is reported as it is and not as `TryAgain`. */
  isLastTry?: boolean;
}

/** An operation with its arguments, as a source gets it. */
export interface SourceCall {
  definition: OperationDefinition;
  arguments: JsonObject;
  readOnly: boolean;
}

/** What a source has besides its operations. */
export interface Offerings {
  /** The source's description of itself, which search uses for ranking. */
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

/** How a try at a source ended. */
export type Outcome = 'working' | NovaError;

/** One process of a local server. Several may run at once, and list different tools. */
export interface ServerProcess {
  isRunning(): boolean;
}

/** Where a tool server's listing comes from. */
export interface Lister {
  project: string | null;
  process: ServerProcess | undefined;
}

/** A source's access to secrets. Reading throws `secrets_locked` while the keychain withholds the key. */
export interface Credentials {
  /** A secret's current value, or the text itself. Space around a secret is dropped, unless it is wanted `exactly`. */
  reveal(value: TextOrSecret, options?: { exactly?: boolean }): string;
  /** Registers a value derived from secrets, such as a Basic header or an access token, so that it is masked too. */
  conceal(workspaceId: string, value: string): void;
  mask(workspaceId: string, text: string): string;
  /** A source's OAuth state, kept encrypted and replaced in one write. */
  loadSignIn(sourceId: string): JsonObject | undefined;
  saveSignIn(source: { id: string; workspaceId: string }, state: JsonObject | undefined): Promise<void>;
}
