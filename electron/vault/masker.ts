import { unescape } from 'node:querystring';

const MASK = '[secret]';
/** Shorter values occur in ordinary text, where masking them would garble results and reveal the secret. */
const SHORTEST_MASKED = 4;
/** A longer value is matched only as it is and as JSON writes it, since its pattern would be too large. */
const LONGEST_PATTERN = 2048;

interface Spelling {
  length: number;
  /** Text that every match contains. Looking for it first is much quicker than running the pattern. */
  anchor: string;
  pattern: string | RegExp;
}

/** Hides a set of values in text, however an upstream has escaped them. */
export class Masker {
  readonly #values = new Set<string>();
  readonly #longestFirst: Spelling[] = [];

  add(value: string): void {
    if (this.#values.has(value)) return;
    this.#values.add(value);
    const forms = [...new Set([value, ...partsOf(value.trim())])].filter(
      ({ length }) => length >= SHORTEST_MASKED,
    );
    const spellings = forms.flatMap((form) => [...new Set([form, ...encodingsOf(form)])]).map(spellingOf);
    this.#longestFirst.push(...spellings);
    this.#longestFirst.sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    let masked = text;
    for (const { anchor, pattern } of this.#longestFirst) {
      if (masked.includes(anchor)) masked = masked.replaceAll(pattern, MASK);
    }
    return masked;
  }
}

/** The value and the credential inside it, since `Bearer x`, `--token=x` or a URL is often echoed as just `x`. */
function partsOf(value: string): string[] {
  const [, afterLabel = ''] = /^(?:(?:bearer|basic|token)\s+|-{0,2}[\w.-]+=)(.{8,})$/is.exec(value) ?? [];
  return [value, afterLabel, unescape(URL.parse(value)?.password ?? '')];
}

function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inJson = value.length > LONGEST_PATTERN ? [JSON.stringify(value).slice(1, -1)] : [];
  return [bytes.toString('base64').replace(/=+$/, ''), bytes.toString('base64url'), ...inJson];
}

/** Encoders never escape letters and digits, but each escapes other characters in its own way. */
function spellingOf(text: string): Spelling {
  const { length } = text;
  if (length > LONGEST_PATTERN || /^[A-Za-z\d]+$/.test(text)) return { length, anchor: text, pattern: text };
  const [anchor = ''] = text.split(/[^A-Za-z\d]+/).toSorted((a, b) => b.length - a.length);
  return { length, anchor, pattern: new RegExp(text.replaceAll(/[^A-Za-z\d]/gu, anyEscapeOf), 'g') };
}

/** The character as it is, or escaped for JSON (up to twice), a URL or HTML. */
function anyEscapeOf(character: string): string {
  const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
  const eitherCase = (digits: string): string =>
    digits.replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const shortEscape = /^"\\([bfnrt])"$/.exec(JSON.stringify(character))?.[1];
  const escapes = [
    units.map((unit) => `\\\\{1,2}u${eitherCase(unit)}`).join(''),
    [...Buffer.from(character)].map((byte) => `%${eitherCase(hex(byte, 2))}`).join(''),
    '&#?\\w{2,8};',
    ...(shortEscape ? [`\\\\{1,2}${shortEscape}`] : []),
    ...(character === ' ' ? ['\\+'] : []),
    `\\\\{0,3}${units.map((unit) => `\\u${unit}`).join('')}`,
  ];
  return `(?:${escapes.join('|')})`;
}
