/** Checks made on JSON text, because parsing it first would use too much memory or round its numbers. */

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const OPENERS = new Set([0x5b, 0x7b]);
const CLOSERS = new Set([0x5d, 0x7d]);

/** Megabytes of brackets take gigabytes to parse, so depth is measured first. */
export function textNestsDeeperThan(text: string, levels: number): boolean {
  if (text.length <= levels) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (CLOSERS.has(code)) depth--;
    else if (OPENERS.has(code) && ++depth > levels) return true;
  }
  return false;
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

function wouldChange(number: string): boolean {
  const value = Number(number);
  return Math.abs(value) === Infinity || (/^-?\d{16,}$/.test(number) && String(value) !== number);
}
