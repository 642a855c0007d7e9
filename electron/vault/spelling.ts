/** The ways in which one value can be written once a server has escaped or encoded it. */

export type Span = [start: number, end: number];

/** Shorter values would turn up by chance inside other Base64 or hex. */
const SHORTEST_RECODED = 8;
/** One pattern for a long value would be too large to compile. Pieces end on a letter or digit, which has one spelling. */
const PIECE = /[^]{1,256}[^A-Za-z\d]{0,64}[A-Za-z\d]?/gu;
const LONGEST_ANCHOR = 32;
/** Finding millions would take seconds and gigabytes, so after this many the rest of the text counts as one. */
const MOST_SPANS = 200_000;
const ANY_SPACING = String.raw`(?:[\s+]|%(?:25)?(?:20|0[9aAdD])|\\{1,4}[nrt]|&#\w{1,3};){0,200}`;

/** Finds one text, however its punctuation has been escaped. */
export class Spelling {
  /** Text that every match contains, since encoders leave letters and digits alone. */
  readonly anchor: string;
  readonly #text: string;
  #pieces: RegExp[] | undefined;

  /** `pattern` takes the place of the one that would be made from the text. */
  constructor(text: string, pattern?: RegExp) {
    const runs = text.split(/[^A-Za-z\d]+/);
    this.anchor = runs.reduce((a, b) => (b.length > a.length ? b : a)).slice(0, LONGEST_ANCHOR);
    this.#text = text;
    this.#pieces = pattern && [pattern];
  }

  *spansIn(text: string): Iterable<Span> {
    const [first, ...rest] = (this.#pieces ??= piecesOf(this.#text));
    if (!first) return;
    first.lastIndex = 0;
    for (let match = first.exec(text), count = 0; match; match = first.exec(text)) {
      first.lastIndex = ++count > MOST_SPANS ? text.length : endOfPieces(rest, text, first.lastIndex);
      yield [match.index, first.lastIndex];
    }
  }
}

/** Where the pieces stop matching. A long value that was cut short is found as far as it goes. */
function endOfPieces(pieces: RegExp[], text: string, start: number): number {
  let at = start;
  for (const piece of pieces) {
    piece.lastIndex = at;
    if (!piece.test(text)) break;
    at = piece.lastIndex;
  }
  return at;
}

/** A text of several lines also matches with other spacing or none, as when a key file is written on one line. */
function piecesOf(text: string): RegExp[] {
  const isLoose = text.includes('\n');
  const patternOf = (found: string): string => {
    if (isLoose && found === ' ') return ANY_SPACING;
    // Matched one by one, a run of backslashes could be divided in too many ways.
    const { length } = found;
    return found.startsWith('\\')
      ? `(?:\\\\|%(?:25)?5[cC]|\\\\u005[cC]|&#\\w{2,3};){${length},${4 * length}}`
      : anyEscapeOf(found);
  };
  return Array.from(
    (isLoose ? text.replaceAll(/\s+/g, ' ') : text).matchAll(PIECE),
    ([piece], at) => new RegExp(piece.replaceAll(/\\+|[^A-Za-z\d]/gu, patternOf), at === 0 ? 'g' : 'y'),
  );
}

/** The character as it is, or escaped for JSON or a URL (up to twice), a program's source or HTML. */
function anyEscapeOf(character: string): string {
  const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
  const eitherCase = (digits: string): string =>
    digits.replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const shortEscape = /^"\\([bfnrt])"$/.exec(JSON.stringify(character))?.[1];
  const escapes = [
    units.map((unit) => `\\\\{1,2}u${eitherCase(unit)}`).join(''),
    [...Buffer.from(character)].map((byte) => `(?:%(?:25)?|\\\\{1,2}x)${eitherCase(hex(byte, 2))}`).join(''),
    '&#?\\w{2,8};',
    ...(shortEscape ? [`\\\\{1,2}${shortEscape}`] : []),
    ...(character === ' ' ? ['\\+', '%2[bB]'] : []),
    `\\\\{0,3}${units.map((unit) => `\\u${unit}`).join('')}`,
  ];
  return `(?:${escapes.join('|')})`;
}

/** The characters of Base64 that depend on these bytes alone, when `offset` other bytes come before them. */
function base64Within(bytes: Buffer, offset: number): string {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
  return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
}

/** The value in Base64, by itself or inside a longer text, and in hex. */
export function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const isLong = bytes.length >= SHORTEST_RECODED;
  const base64 = [
    bytes.toString('base64').replace(/=+$/, ''),
    ...(isLong ? [0, 1, 2].map((offset) => base64Within(bytes, offset)) : []),
  ];
  const hex = isLong ? [bytes.toString('hex'), bytes.toString('hex').toUpperCase()] : [];
  return [...base64, ...base64.map((text) => text.replaceAll('+', '-').replaceAll('/', '_')), ...hex];
}
