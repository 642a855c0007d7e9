import { invalidField } from '../../../shared/errors.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../shared/limits.ts';

export const MOMENT_FORMS = 'a duration such as 30m, 8h or 7d; today; yesterday; a date; or a date and time';

const UNITS = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const PART =
  /(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?/g;

/** A duration counts back from now, and a time without a zone is this computer's. A date alone stays as REST reads it. */
export function readMoment(text: string, flag: string, now = new Date()): string {
  const given = text.trim().toLowerCase();
  if (/^\d{4}-\d\d-\d\d$/.test(given)) return given;
  const daysAgo = ['today', 'yesterday'].indexOf(given);
  if (daysAgo !== -1)
    return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo).toISOString();
  const parts = [...given.matchAll(PART)];
  const isDuration = parts.length > 0 && /^(ago)?$/.test(given.replaceAll(PART, ''));
  const ago = parts.reduce(
    (ms, [, amount, unit = '']) => ms + Number(amount) * UNITS[unit[0] as keyof typeof UNITS],
    0,
  );
  const time = isDuration
    ? now.getTime() - ago
    : /^\d{4}-\d\d-\d\d[t ]\d\d:\d\d/.test(given)
      ? Date.parse(given.toUpperCase())
      : Number.NaN;
  const moment = new Date(time);
  if (!(moment.getFullYear() > 0)) throw invalidField(flag, `must be ${MOMENT_FORMS}`);
  return moment.toISOString();
}
