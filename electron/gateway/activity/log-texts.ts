// What the log keeps of a call: masked first, because a cut could leave half a secret that the mask would not match.
import type { Preview } from '../../../shared/contract/previews.ts';
import { maskCredentials, maskCredentialsInText } from '../../../shared/calls/credentials-in-calls.ts';
import { fitJson } from '../../../shared/fit-json.ts';
import { mapStrings, sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { KiB } from '../../../shared/limits.ts';
import { shorten } from '../../../shared/text.ts';

const DETAIL_CHARS = 8 * KiB;
/** A credential that begins before the cut is looked for this far past it. */
const PAST_THE_CUT = 4 * KiB;
const KEPT = { items: 30, valueChars: 500 };

type Mask = (text: string) => string;

export function excerpt(text: string, mask: Mask, maxLength = DETAIL_CHARS): string {
  const start = mask(text).slice(0, maxLength + PAST_THE_CUT);
  const cut = start.length === maxLength + PAST_THE_CUT ? '…' : '';
  return shorten(maskCredentialsInText(start) + cut, maxLength);
}

/** JSON that stays valid and keeps every field, however long the values are. */
export function argumentsText(args: JsonObject, mask: Mask): string {
  if (sizeInMemory(args) <= 8 * DETAIL_CHARS) {
    const whole = JSON.stringify(maskCredentials(mapStrings(args, mask)));
    if (whole.length <= DETAIL_CHARS) return whole;
  }
  const prepare = (value: unknown, name: string, holder: JsonObject): unknown =>
    maskCredentials(typeof value === 'string' ? excerpt(value, mask) : mapStrings(value, mask), name, holder);
  return JSON.stringify(fitJson(args, DETAIL_CHARS, prepare));
}

/** Null if the preview says no more than its subject. Whole records are left out. */
export function previewText({ labels, changes, warnings, ...rest }: Preview): string | null {
  if (labels.length + changes.length + warnings.length + rest.code.length === 0) return null;
  const kept = (value: unknown, argument: string): unknown =>
    fitJson(maskCredentials(value, argument.slice(argument.lastIndexOf('/') + 1)), KEPT.valueChars);
  const isShort = ({ argument }: { argument: string }): boolean => argument.length <= KEPT.valueChars;
  const preview: Preview = {
    ...rest,
    labels: labels
      .filter(isShort)
      .slice(0, KEPT.items)
      .map(({ record, ...label }) => label),
    changes: changes
      .filter(isShort)
      .slice(0, KEPT.items)
      .map(({ argument, before, after, beforeLabel }) => ({
        argument,
        beforeLabel,
        before: kept(before, argument),
        after: kept(after, argument),
      })),
    warnings: warnings.filter(isShort).slice(0, KEPT.items),
    code: rest.code.filter((argument) => isShort({ argument })).slice(0, KEPT.items),
  };
  return JSON.stringify(preview);
}
