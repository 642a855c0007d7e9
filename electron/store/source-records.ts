import type { ApiConfig } from '../../shared/contract/apis.ts';
import type { ToolServerConfig } from '../../shared/contract/tool-servers.ts';
import type { JsonObject } from '../../shared/json.ts';

interface SourceIdentity {
  id: string;
  workspaceId: string;
  configVersion: number;
  createdAt: number;
  updatedAt: number;
}

export interface ToolServerRecord extends SourceIdentity, ToolServerConfig {
  kind: 'mcp';
}

export interface ApiRecord extends SourceIdentity, ApiConfig {
  kind: 'api';
  sample: boolean;
  /** The latest reading of the document. */
  jobId: string | null;
}

export type SourceRecord = ToolServerRecord | ApiRecord;

export interface HttpBinding {
  /** In upper case. */
  method: string;
  path: string;
  pathParams: string[];
  /** The operation's `x-permissions`. */
  permissions: string[];
  /** How arguments become a request. Only `sources/openapi` reads it. */
  plan: unknown;
}

/** One operation as its source describes it. This is what gets pinned. */
export interface OperationDefinition {
  name: string;
  title?: string;
  description: string;
  /** Always of type object, and complete by itself: every `$ref` points inside it. */
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
  icons?: JsonObject[];
  _meta?: JsonObject;
  http?: HttpBinding;
}
