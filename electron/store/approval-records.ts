// The stored forms of requests, and of what answers them: rules, plans and phones. See `record-types.ts`.
import { z } from 'zod';
import { flag, mapOf, number, numberOrNull, owned, text, textOrNull, texts } from './stored-json.ts';

/** Names an operation by its source's id, which stays the same when the source is renamed. */
const operationRef = z.object({ sourceId: text, name: text });

const why = z.enum([
  'outside_hours',
  'changed_tool',
  'uncertain_write',
  'always',
  'once',
  'write',
  'rule',
  'doubt',
  'already_sent',
  'turned_down',
]);

/** What a request and each step of a plan have alike. */
const askedCall = z.object({
  operation: operationRef,
  /** A hash of the connection, the operation and the exact arguments. */
  callKey: text,
  /** A hash of the operation's definition and where it is sent. */
  binding: text,
  /** What the person was shown, kept for when the connection or source is gone. */
  shown: z.object({
    connectionName: text,
    sourceName: text,
    operationId: text,
    title: textOrNull,
    summary: text,
    effect: z.enum(['reads', 'changes', 'destroys', 'unknown']),
  }),
  /** What a preview needs to know of the client. Absent before format 5. */
  origin: z.object({ owner: text, folders: texts }).optional(),
  /** Absent from what the first release stored. */
  argumentsUnchecked: flag.optional(),
  /** The rule that asks. */
  ruleId: text.optional(),
});
export type AskedCall = z.infer<typeof askedCall>;

const step = askedCall.extend({ why: why.nullable(), needs: z.array(number), wasSentBefore: flag });
export type StepRecord = z.infer<typeof step>;

export const approval = owned.extend({
  ...askedCall.shape,
  status: z.enum(['pending', 'approved', 'used', 'denied', 'expired', 'lapsed', 'void']),
  connectionId: text,
  /** Absent from what the first release stored, as are `isTrial` and `notSentBecause`. */
  project: textOrNull.optional(),
  /** As `callKey`, for the arguments that the person approved in their place. */
  changedKey: text.optional(),
  why,
  /** The person's own try asked, under the connection's terms. */
  isTrial: flag.optional(),
  /** Absent before format 5. */
  preview: z.object({ version: number, bytes: number }).optional(),
  /** What the preview showed as present has changed, and the person has not been told. */
  isOutdated: flag.optional(),
  takenBack: flag.optional(),
  cancelled: flag.optional(),
  argumentBytes: number,
  /** The error code that kept an approved call from being sent. */
  notSentBecause: textOrNull.optional(),
  /** For a plan. Its `operation` then belongs to no source. */
  steps: z.array(step).optional(),
  skip: z.array(number).optional(),
  /** Set from the moment that Nova runs it for the person. The job holds the result. */
  run: z
    .object({
      jobId: text,
      status: z.enum(['running', 'ok', 'error', 'interrupted']),
      errorCode: textOrNull,
      startedAt: number,
      isCollected: flag,
    })
    .optional(),
  reason: textOrNull,
  decidedBy: textOrNull,
  decidedAt: numberOrNull,
  expiresAt: number,
  /** While the person is away: how long it will still wait once they are back. */
  timeLeft: number.optional(),
});

const condition = z.discriminatedUnion('test', [
  // Any value passes, also a missing one: JSON leaves out an `undefined` that came from the window.
  z.object({ argument: text, test: z.literal('equals'), value: z.unknown().catch(undefined) }),
  z.object({ argument: text, test: z.literal('oneOf'), value: z.array(z.unknown()) }),
  z.object({ argument: text, test: z.literal('below'), value: number }),
  z.object({ argument: text, test: z.literal('totalBelow'), value: number, fields: texts }),
  z.object({ argument: text, test: z.literal(['under', 'matches', 'host']), value: text }),
  z.object({
    argument: text,
    test: z.literal(['inProject', 'readsOnly']),
    value: z.literal(true).optional(),
  }),
]);

export const rule = owned.extend({
  effect: z.enum(['allow', 'ask', 'deny']),
  connectionId: textOrNull,
  /** `*` as the name is a whole source, and as the source's id too is everything. */
  operations: z.array(operationRef),
  conditions: z.array(condition),
  except: z.array(condition),
  expiresAt: numberOrNull,
});

/** A plan that has started. It has its approval's id, if it needed one. */
export const plan = owned.extend({
  status: z.enum(['running', 'done', 'stopped', 'interrupted']),
  steps: z.array(z.enum(['ok', 'error', 'skipped', 'not_run'])),
  errorCode: textOrNull,
  /** The keys of the writes that may have left Nova. Emptied once the plan is done. */
  sent: texts,
});

export const phone = owned.extend({
  server: text,
  secretId: textOrNull,
  allowPrivateNetwork: flag,
  /** Its two topics. */
  sealed: text,
  /** By approval id: the notification that is out, with the hashes of its buttons' tokens. */
  published: mapOf(z.object({ textHash: text, approve: textOrNull, deny: textOrNull, isSent: flag })),
});
