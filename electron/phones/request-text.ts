// A request as a notification's text. It leaves this computer, so it holds no file's text and no credential.
import { argumentValues } from '../../shared/calls/argument-values.ts';
import { maskCredentials, maskCredentialsInText } from '../../shared/calls/credentials-in-calls.ts';
import { asStepReference } from '../../shared/calls/step-references.ts';
import type { Approval, PlanStep } from '../../shared/contract/approvals.ts';
import { isJsonObject, MASK } from '../../shared/json.ts';
import { pointerTo } from '../../shared/json-pointer.ts';
import { MINUTE } from '../../shared/limits.ts';
import { asInstant, inLocalZone } from '../../shared/moments.ts';
import { REASONS_TO_ASK } from '../../shared/policy/reasons.ts';
import { shorten } from '../../shared/text.ts';
import { callerName, fieldName, operationTitle } from '../../shared/titles.ts';

/** A push is cut at 4,000 bytes, and its title, buttons and ids take some of them. */
const TEXT_BYTES = 2400;
const NOT_WHOLE = 'Not all of it can be shown here. To approve it, open Nova.';
const BEGUN = 'You have begun to change this in Nova. To approve it, go on there.';
/** More eager than the prompt's warning, since a false alarm costs only a button. It takes the rest of the argument. */
const MAY_BE_SECRET =
  /((?:secret|passw(?:or)?d|_pass|pwd|token|(?:_|api ?)key|card[_ ]?number|\bcv[vc]2?|\botp)["']?[ \t]{0,3}[=:][ \t]{0,3}|\bmysql\w{0,10} [^\n]{0,200}?-p)\S[^]*/i;

export interface RequestText {
  title: string;
  message: string;
  /** Every argument is there, with nothing cut or masked. */
  isWhole: boolean;
}

type Shown = Pick<PlanStep, 'arguments' | 'preview'>;

/** No text can start a line of its own, or hide or reorder what stands beside it. */
function visible(text: string): string {
  return text
    .replaceAll(/\r?\n/g, ' ⏎ ')
    .replaceAll(
      /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
      (char) => `‹U+${char.codePointAt(0)?.toString(16).toUpperCase()}›`,
    );
}

/** As ntfy writes it in JSON. */
function bytesOf(text: string): number {
  return Buffer.byteLength(JSON.stringify(text).replaceAll(/[<>&]/g, String.raw`\u0000`));
}

function shownValue(value: unknown): string {
  const instant = asInstant(value);
  if (instant) {
    // Some languages put direction marks in a date, which `visible` would spell out.
    const time = inLocalZone(instant, 'short').replaceAll(/\p{Cf}/gu, '');
    return instant.getTime() % MINUTE === 0 ? time : `${time} (${String(value)})`;
  }
  return typeof value === 'string' && value.trim() === value && value !== ''
    ? value
    : (JSON.stringify(value) ?? '');
}

function* leavesOf(value: unknown, pointer: string): Generator<[pointer: string, value: unknown]> {
  const members =
    (isJsonObject(value) || Array.isArray(value)) && !asStepReference(value) ? Object.entries(value) : [];
  if (members.length === 0 && pointer !== '') yield [pointer, value];
  for (const [key, inner] of members) yield* leavesOf(inner, pointerTo(pointer, key));
}

function* linesOf({ arguments: args, preview }: Shown): Generator<string> {
  for (const { text } of preview.warnings) yield `⚠ ${text}`;
  for (const [pointer, value] of leavesOf(maskCredentials(args), '')) {
    const label = preview.labels.find(({ argument }) => argument === pointer)?.text;
    const change = preview.changes.find(({ argument, file }) => argument === pointer && file === undefined);
    const isSecret = String(value).includes(MASK);
    const before =
      change && !isSecret && (change.beforeLabel ?? shorten(shownValue(change.before ?? 'nothing'), 100));
    const reference = asStepReference(value);
    const sent = reference ? `its ${fieldName(reference.pointer) || 'answer'}` : shownValue(value);
    const named = !label ? sent : reference ? `${label}, ${sent}` : `${sent} (${label})`;
    yield `${fieldName(pointer)}: ${before ? `${before} → ` : ''}${named}`;
  }
}

function* allLines(approval: Approval): Generator<string> {
  const { steps, preview, why, sourceTitle, workspaceName } = approval;
  if (!steps) yield preview.subject;
  yield `In ${sourceTitle}, ${workspaceName}. ${(preview.effect ?? approval.effect) === 'destroys' ? 'Can delete or overwrite.' : ''}`.trim();
  if (why !== 'write') yield REASONS_TO_ASK[why];
  if (approval.argumentsUnchecked) yield '⚠ Nova could not check all of the details.';
  if (!steps) yield* linesOf(approval);
  for (const [index, step] of steps?.entries() ?? []) {
    yield '';
    yield `${index + 1}. ${operationTitle({ title: step.title, name: step.operationName })} in ${step.sourceTitle}`;
    yield* linesOf(step);
  }
}

function holdsCredential({ arguments: args }: Approval): boolean {
  return (
    maskCredentials(args) !== args ||
    argumentValues(args).some(({ pointer, value }) => `${pointer} ${value}`.includes(MASK))
  );
}

export function requestText(approval: Approval): RequestText {
  const what = operationTitle({ title: approval.title, name: approval.operationName });
  const lines: string[] = [];
  let isWhole = !holdsCredential(approval);
  let room = TEXT_BYTES;
  for (const raw of allLines(approval)) {
    const masked = maskCredentialsInText(raw.slice(0, 2 * TEXT_BYTES)).replace(MAY_BE_SECRET, `$1${MASK}`);
    const line = visible(masked);
    const fits = (room -= bytesOf(line)) >= 0;
    isWhole &&= fits && masked === raw;
    lines.push(fits ? line : shorten(line, 60));
    if (!fits) break;
  }
  // The subject may repeat a value that is masked below, without the name that gave it away.
  if (!isWhole && !approval.steps) lines.shift();
  return {
    title: shorten(visible(`${shorten(callerName(approval), 50)}: ${what}`), 120),
    message: [...lines, ...(isWhole ? [] : ['', NOT_WHOLE])].join('\n'),
    isWhole,
  };
}

/** A button would send the request as it came, without what the person has changed or unticked. */
export function withBegunEdits({ title, message }: RequestText): RequestText {
  return { title, message: `${message}\n\n${BEGUN}`, isWhole: false };
}
