import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Preview } from '../../../shared/contract/previews.ts';
import type { DescribedCall } from '../call/described-call.ts';

/** A describer's share of a preview. */
export type Description = { [Part in keyof Preview]?: Preview[Part] | undefined };

/** A call's result, and when it came. */
export interface Answered {
  /** Undefined if the source has said that what the call asked for does not exist. */
  result: CallToolResult | undefined;
  at: number;
}

/** Knows one side of what calls do, such as files or SQL. It is given masked arguments and results. */
export interface Describer {
  /** Its subject is made of words from results, which a workspace may keep out of the log. */
  quotesResults?: boolean;
  /** From the arguments and from memory. It must not wait. */
  describe(call: DescribedCall): Description;
  /** Reads from this computer, for a prompt. What it finds replaces the first description. */
  lookUp?(call: DescribedCall): Promise<Description> | undefined;
  /** Remembers what a successful call shows, in short steps. Each runs inside a transaction. */
  learn?(call: DescribedCall, answered: Answered): Iterable<void>;
}
