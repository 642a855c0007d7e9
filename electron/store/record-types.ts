import type { Approval, ApprovalStatus, AskReason } from '../../shared/contract/approvals.ts';
import type { ConnectionSettings } from '../../shared/contract/connections.ts';
import type { Job } from '../../shared/contract/operations.ts';
import type { PromptFields } from '../../shared/contract/prompts.ts';
import type { Condition } from '../../shared/contract/rules.ts';
import type { Settings } from '../../shared/contract/settings.ts';
import type { ErrorBody } from '../../shared/errors.ts';

/** These shapes are the stored format: a change that old rows would not satisfy needs a migration. */

export interface Owned {
  id: string;
  workspaceId: string;
  createdAt: number;
}

export interface WorkspaceRecord {
  id: string;
  name: string;
  storeResults: boolean;
  createdAt: number;
}

export interface SettingsRecord extends Settings {
  id: 'settings';
}

export interface ConnectionRecord extends Owned, ConnectionSettings {
  /** Permissions with each source's id in place of its name, so that they follow the source. */
  grants: string[];
  tokenHash: string;
  /** Rises when the token is revoked, so that a call held under the old one is refused. */
  tokenVersion: number;
  hoursExtendedFrom: number | null;
  hoursExtendedUntil: number | null;
  /** The client whose consent made this connection. */
  oauthClientId: string | null;
}

/** Kept apart from the connection, whose identity would otherwise change with every visit. */
export interface VisitRecord {
  id: string;
  workspaceId: string;
  at: number;
}

export type Protector = 'keychain' | 'master-key' | 'key-file';

export interface VaultKeyRecord {
  id: string;
  protector: Protector;
  wrapped: string;
}

export interface SealedRecord {
  id: string;
  workspaceId: string;
  sealed: string;
}

export interface SecretRecord extends Owned, SealedRecord {
  name: string;
  contentType: string | null;
  rotatedAt: number | null;
}

export interface WebhookRecord extends Owned, SealedRecord {
  name: string;
  url: string;
  allowPrivateNetwork: boolean;
  timeoutMs: number;
}

/** An operation by what a rename of its source leaves alone. */
export interface OperationRef {
  sourceId: string;
  name: string;
}

export interface ApprovalRecord extends Owned {
  status: ApprovalStatus;
  connectionId: string;
  operation: OperationRef;
  /** The connection, the operation and the exact arguments. */
  callKey: string;
  /** The operation's definition and where it is sent. */
  binding: string;
  why: AskReason;
  /** What the person was shown, kept for when the connection or source is gone. */
  shown: Pick<Approval, 'connectionName' | 'sourceName' | 'operationId' | 'title' | 'summary' | 'effect'>;
  argumentBytes: number;
  reason: string | null;
  decidedBy: string | null;
  decidedAt: number | null;
  expiresAt: number;
}

export interface RuleRecord extends Owned {
  connectionId: string;
  operations: OperationRef[];
  conditions: Condition[];
  expiresAt: number | null;
}

export interface SkillRecord extends Owned {
  name: string;
  description: string;
  content: string;
}

export interface PromptRecord extends Owned, PromptFields {}

export interface JobRecord extends Owned {
  /** Both are null for the reading of an API document. */
  connectionId: string | null;
  operationId: string | null;
  status: Job['status'];
  error: ErrorBody['error'] | null;
  resultBytes: number;
  finishedAt: number | null;
}
