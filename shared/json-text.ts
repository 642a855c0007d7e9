/** Checks made on JSON text, because parsing it first would use too much memory or round its numbers. */

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** V8 stores a wider object as a dictionary, whose members cost several times as much to read. */
const NARROW_OBJECT_KEYS = 100;
const WIDE_MEMBER_VALUES = 10;

/** Says which limit a text is past. Megabytes of brackets take gigabytes and seconds to parse, so this comes first. */
export function excessOf(
  text: string,
  most: { depth: number; values: number },
): 'depth' | 'values' | undefined {
  if (text.length <= most.depth) return undefined;
  /** For each open object, how many keys it has so far. A list has none. */
  const outer: number[] = [];
  let keys = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (code === COMMA) values += keys > 0 && ++keys > NARROW_OBJECT_KEYS ? WIDE_MEMBER_VALUES : 1;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) keys = outer.pop() ?? 0;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (outer.push(keys) > most.depth) return 'depth';
      keys = code === OPEN_OBJECT ? 1 : 0;
      values++;
    }
    if (values > most.values) return 'values';
  }
  return undefined;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** The first number that `JSON.parse` would change: a long integer such as a 64-bit id, or an overflow. */
export function inexactInteger(text: string): string | undefined {
  if (!/\d{16}|\de\+?\d{3}/i.test(text)) return undefined;
  const tokens = /"|-?\d[\d.]*(?:e[+-]?\d+)?/gi;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [source] = token;
    if (source === '"') tokens.lastIndex = closingQuote(text, token.index) + 1;
    else if (source.length > 4 && wouldChange(source)) return source;
  }
  return undefined;
}

/** Like `JSON.parse`, but keeps the digits of a number that it would change, for `JSON.stringify` to write. */
export function parseKeepingDigits(text: string): unknown {
  if (inexactInteger(text) === undefined) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source = '' }) =>
    typeof value === 'number' && wouldChange(source) ? JSON.rawJSON(source) : value,
  );
}

/** As `parseKeepingDigits`, for a text that may be anything. Undefined if it is not JSON. */
export function parseIfJson(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch {
    return undefined;
  }
}

function wouldChange(number: string): boolean {
  const value = Number(number);
  return Math.abs(value) === Infinity || (/^-?\d{16,}$/.test(number) && String(value) !== number);
}
