import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import type { SourceRecord } from '../types.ts';

/** What each kind of source derives from its settings. Calling a source is the job of its `SourceDriver`. */
export interface SourceKind<Source extends SourceRecord> {
  /** The resource whose routes manage it. */
  resource: 'toolServers' | 'apis';
  /** A live server describes its own tools, so they may echo a secret, and its results may link to its resources. */
  isLiveServer: boolean;
  /** The URL that a sign-in is for. */
  address(source: Source): string;
  /** Where its calls go. Approvals and rules stop applying when this changes. */
  destination(source: Source): string;
  /** Its URLs by field, for the address guard. */
  urls(source: Source): Record<string, string | null | undefined>;
  /** The groups of settings whose values may be secrets, by field. */
  secretHolders(source: Source): Record<string, Record<string, TextOrSecret> | TextOrSecret[]>;
  /** The operations to put in the tool list, under their plain names. Null lists all of them, under their ids. */
  chosenOperations(source: Source): readonly string[] | null;
  /** A harmless request to send without a token, so that the source's refusal tells Nova where to sign in. */
  signInProbe(source: Source): { method: string; body?: string } | undefined;
  /** Throws if its settings contradict each other. */
  checkSettings(source: Source): void;
}
