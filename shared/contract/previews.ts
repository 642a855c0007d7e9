import { z } from 'zod';
import { timestamp } from './route.ts';

export const effect = z.enum(['reads', 'changes', 'destroys', 'unknown']);
export type Effect = z.infer<typeof effect>;

const argument = z.string().describe('A JSON Pointer into the arguments.');

const label = z.object({
  argument,
  text: z.string().describe("The record that the id names, in the source's words."),
  seenAt: timestamp.describe('When a result last showed that record.'),
  record: z.unknown().optional().describe('The whole record, masked. The log leaves it out.'),
});
export type Label = z.infer<typeof label>;

const change = z.object({
  argument,
  before: z.unknown().describe("The value now. For a file it is the file's text, or null if there is none."),
  after: z.unknown(),
  beforeLabel: z.string().optional().describe('The record that `before` names, if it is an id.'),
  file: z.string().optional().describe('The path, if this is a change to a file.'),
});
export type FieldChange = z.infer<typeof change>;

const warning = z.object({
  code: z.enum([
    'replaces_file',
    'affects_all_rows',
    'new_recipient',
    'holds_credential',
    'unknown_id',
    'already_sent',
  ]),
  argument,
  text: z.string(),
});
export type Warning = z.infer<typeof warning>;

export const preview = z.object({
  subject: z.string().describe("What the call is about. The operation's title, if nothing says more."),
  labels: z.array(label),
  changes: z.array(change),
  warnings: z.array(warning),
  effect: effect
    .nullable()
    .describe("What this one call does, where Nova can tell better than its tool's hint."),
  code: z.array(argument).describe('The arguments that hold SQL or other code.'),
  keepsCopy: z.boolean().describe('Nova will keep a copy of the files that the call names.'),
});
export type Preview = z.infer<typeof preview>;

/** As much of a preview as a list needs. */
export const previewBrief = preview.pick({ subject: true, warnings: true, effect: true });
export type PreviewBrief = z.infer<typeof previewBrief>;
