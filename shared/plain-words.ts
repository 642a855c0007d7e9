import { errorSentences } from './error-sentences.ts';
import { NovaError } from './errors.ts';
import { pointerKeys } from './json-pointer.ts';
import { isReplaced, wordsForCode } from './plain-codes.ts';
import { describeFields, describeProblem } from './plain-fields.ts';
import { capitalized } from './text.ts';
import { humanize } from './titles.ts';

// Nova's errors are written for models and scripts, and quote validators. Whatever the window, the prompt or the
// tray says of one comes through here.

export const PRIVATE_NETWORK = 'It is on this computer or my private network';

const QUOTE = ' It said: ';
const PROBLEMS_TOLD = 3;
const SYSTEM_ERROR = /\bE[A-Z]{3,12}: /;

const phrases: [pattern: RegExp, words: string | ((found: string, part: string) => string)][] = [
  // Advice that only a model or a script can follow.
  [/ ?Note from Nova: .*/g, ''],
  [/ Propose a shorter plan\./g, ''],
  [
    / ?(Call load_skill|Its own explanation|List them to see|Ask for less|Send less|Wait for some|Unsubscribe from)[^.]*\./g,
    '',
  ],
  [/(?:Ask the person to|The person can) ([a-z]+)/g, (_, verb) => capitalized(verb)],
  [/\bask the person to /g, ''],
  [/, or to replace its secret, in Nova\./g, ', or replace its secret.'],
  [/\bCall again\b/g, 'Try again'],
  [/ with that id\b/g, ' like that any more'],
  [/has an unusable ("\w+"): .*/g, (_, key) => `has a value for ${key} that Nova cannot use.`],
  [
    /\bIf this call changes something, check whether it took effect before repeating it\b/g,
    'It may have run',
  ],
  // Limits, without the protocol's words.
  [/\bcalls in flight\b/g, 'calls under way'],
  [/ of arguments\)/g, ' of details)'],
  [/\bThe JSON has too many keys and values \(.*?\)/g, 'The request holds too many separate values'],
  [/\bkeys and values\b/g, 'separate values'],
  [/\bconnection(?= has too many)/g, 'assistant'],
  [
    /\bkept sending requests while \d+ answers were waiting for it/g,
    'kept sending Nova requests without reading the answers, so Nova disconnected it',
  ],
  // Settings, as the window names them.
  [/\ballowPrivateNetwork\b/g, `“${PRIVATE_NETWORK}” ticked`],
  [/\ballowSampling\b/g, '“Let it ask the assistant’s model” switched on'],
  [/\ba documentUrl\b/g, 'the address of one'],
  [/\bArguments belong in args\b/g, 'Put its arguments under Arguments'],
  [/ with --port or NOVA_PORT; 0 picks a free one/g, ''],
  [/\banswer to tools\/list(?= is too long)/g, 'list of tools'],
  [
    /^(?:resources\/)?(resources|templates|prompts)\/list is withheld:/g,
    (_, things) => `Its ${things} are left out.`,
  ],
  [/\banswer to [a-z]+\/[a-zA-Z/]+/g, 'answer'],
  [
    /^(?!It )[\w-]+ answered (\d{3} [\w -]+)\./g,
    (_, status) => `The source answered with an error (${status}).`,
  ],
  [/\bThe server's process exited with code \d+/g, 'Its program stopped'],
  [/\bThe server's process\b/g, 'Its program'],
  [/\bwith error -?\d+/g, 'with an error'],
  // The system's codes, where the sentence around them says the same.
  [/ \((ECONN\w+|ENOTFOUND|ENOENT|EAI_\w+|ETIMEDOUT|E\w+UNREACH|EPIPE|EPROTO|UND_ERR_\w+)\)/g, ''],
  [/\((?:EACCES|EPERM)\)/g, '(permission denied)'],
  [
    /\(([A-Z_]*(?:CERT|SSL|TLS|SIGNATURE)[A-Z_]*)\)/g,
    (_, code) => `(${code.toLowerCase().replaceAll('_', ' ')})`,
  ],
  [new RegExp(SYSTEM_ERROR, 'g'), ''],
];

function rephrased(message: string): string {
  return phrases.reduce(
    (text, [pattern, words]) => text.replace(pattern, typeof words === 'string' ? () => words : words),
    message,
  );
}

/** A source's text without the tags that mark it as untrusted for a model. */
export function withoutEnvelope(text: string): string {
  return text.replaceAll(/<untrusted-data source="[^"\n]*">\n?|\n?<\/untrusted-data>/g, '');
}

/** The whole of what a message quotes of a source. Empty if it quotes nothing. */
export function quoteIn(message: string): string {
  return withoutEnvelope(message).split(QUOTE).slice(1).join(QUOTE);
}

/** For a message that was kept as text, such as a source's trouble. What it quotes of the source is not reworded. */
export function plainText(message: string): string {
  const [own = ''] = withoutEnvelope(message).split(QUOTE, 1);
  const quote = quoteIn(message);
  return rephrased(describeFields(own)) + (quote && QUOTE + errorSentences(quote));
}

export interface FieldFault {
  /** Such as `workingHours.windows.0.end`. A tool's own argument is under `arguments`. */
  field: string;
  /** Names the field. */
  message: string;
  /** Does not, since it is shown right beside it. */
  beside: string;
}

function faultAt(field: string, problem: string, label?: string): FieldFault {
  const describe = (subject?: string): string => rephrased(describeProblem(field, problem, subject));
  return { field, message: describe(label), beside: describe('This') };
}

function faultsOf({ code, message, detail: { field, problems } }: NovaError): FieldFault[] {
  if (typeof field === 'string')
    return [faultAt(field, message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message)];
  if (code !== 'invalid_arguments' || !Array.isArray(problems)) return [];
  return (problems as { path: string; message: string }[]).slice(0, PROBLEMS_TOLD).map((problem) => {
    const keys = pointerKeys(problem.path) ?? [];
    const name = keys.findLast((key) => !/^\d+$/.test(key));
    return faultAt(
      ['arguments', ...keys].join('.'),
      problem.message,
      name ? `“${humanize(name)}”` : 'The request',
    );
  });
}

/** The field that a failure is about, if it is about one. */
export function fieldFault(error: Error): FieldFault | undefined {
  return error instanceof NovaError ? faultsOf(error)[0] : undefined;
}

function reasonOf(error: NovaError): string {
  const { code, message, detail } = error;
  const faults = faultsOf(error);
  if (faults.length > 0) return faults.map((fault) => fault.message).join(' ');
  if (code === 'internal_error') {
    // A full disk or a locked file is something that the person can mend.
    return SYSTEM_ERROR.test(message) ? `That did not work: ${rephrased(message)}.` : wordsForCode(code);
  }
  if (code === 'changed_since' && typeof detail.path === 'string')
    return `${message} If a later call changed ${detail.path}, undo that one first.`;
  if (!isReplaced(code)) return plainText(message);
  const reason = code === 'approval_denied' && typeof detail.reason === 'string' && detail.reason;
  const begun = detail.may_have_run === true && 'The call had begun, so it may have run.';
  return [wordsForCode(code), reason && `The reason: ${reason}`, begun].filter(Boolean).join(' ');
}

/** Any failure, in words for the person. A plain `Error` is one that the window has worded itself. */
export function inPlainWords(error: Error): string {
  if (error instanceof NovaError) return reasonOf(error);
  return error.name === 'Error' ? plainText(error.message) : wordsForCode('internal_error');
}

/** A tool's answer without what Nova adds to it for a model. */
export function plainAnswer(text: string): string {
  if (text.startsWith('<untrusted-data ')) return withoutEnvelope(text);
  if (text.startsWith('Note from Nova: the person changed')) return 'It was sent with your changes.';
  if (text.startsWith('Note from Nova: ')) return 'The server was started afresh for this call.';
  return /^Nova shows the first \d+ of \d+ \w+\./.exec(text)?.[0] ?? text;
}
