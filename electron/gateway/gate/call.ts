import type { CallToolResult } from '@modelcontextprotocol/server';
import type { JobStarted } from '../../../shared/contract/operations.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { fingerprint, sha256 } from '../../platform/ids.ts';
import type { Caller } from '../../sources/types.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import { destinationOf, type Operation } from '../catalogue/operation.ts';
import type { Session } from './sessions.ts';

export interface AssistantCaller extends Caller {
  /** The connection's `tokenVersion` when the request was authenticated. */
  tokenVersion: number;
  /** The MCP session, where the protocol has one. */
  sessionId?: string | undefined;
  /** Receives the check to run before a call that was parked for the client's input goes on. */
  onAdmitted?: (checkAgain: () => void) => void;
  /** Receives what to do if the answer that is about to be returned does not reach the client. */
  ifAnswerIsLost?: ((react: () => void) => void) | undefined;
}

export type Answer = CallToolResult | JobStarted;

export function isJobStarted(answer: Answer): answer is JobStarted {
  return !('content' in answer);
}

/** A call that has passed every check up to approval, as things stood at that moment. */
export class AdmittedCall {
  readonly connection: ConnectionRecord;
  readonly operation: Operation;
  readonly session: Session;
  /** After conversion: what the person approves and the source receives. */
  readonly arguments: JsonObject;
  readonly offHours: boolean;
  #key: string | undefined;

  constructor(facts: Pick<AdmittedCall, 'connection' | 'operation' | 'session' | 'arguments' | 'offHours'>) {
    this.connection = facts.connection;
    this.operation = facts.operation;
    this.session = facts.session;
    this.arguments = facts.arguments;
    this.offHours = facts.offHours;
  }

  /** The same for identical calls, whatever the order of their keys. Most reads never need it. */
  get key(): string {
    const { connection, operation } = this;
    return (this.#key ??= fingerprint([connection.id, operation.source.id, operation.name, this.arguments]));
  }

  get binding(): string {
    return bindingOf(this.operation);
  }
}

/** What a yes is tied to besides the call: the operation's definition, and where it is sent. */
export function bindingOf({ latestHash, source }: Operation): string {
  return sha256(latestHash + destinationOf(source));
}
