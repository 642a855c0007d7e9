import type { CallToolResult } from '@modelcontextprotocol/server';
import type { JsonObject } from '../../../shared/json.ts';
import type { Problem } from '../../sources/openapi/request.ts';
import type { Caller, SourceCall, SourceRecord } from '../../sources/types.ts';
import type { Operation } from '../catalogue/operation.ts';

/** Calls the sources of one kind. A driver implements only the optional methods that its kind needs. */
export interface SourceDriver<Source extends SourceRecord> {
  /** Sends the call once, asking `caller.maySend` first. Where a second try may work, it throws `TryAgain`. */
  send(source: Source, call: SourceCall, caller: Caller): Promise<CallToolResult>;
  /** Called after the person signs in to the source. */
  signedIn?(source: Source): void;
  /** Whether the source is given the caller's roots before a call. */
  needsRoots?(source: Source): boolean;
  /** Connects to the source without sending the call. Returns undefined if there is nothing to wait for. */
  ready?(source: Source, caller: Caller): Promise<void> | undefined;
  /** Why arguments that fit the schema still cannot be sent. */
  problemsWith?(source: Source, operation: Operation, args: JsonObject): Problem[];
  /** Called shortly after Nova starts. */
  resume?(source: Source): void;
  /** Closes whatever is open for a source that was changed or deleted. */
  forget?(source: Source): Promise<void>;
}
