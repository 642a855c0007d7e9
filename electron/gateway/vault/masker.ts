import { unescape } from 'node:querystring';

const MASK = '[secret]';
/** Anything shorter turns up in ordinary text, where masking it would garble results and give it away. */
const SHORTEST_MASKED = 4;

/** Hides a set of values in text, in each spelling that an upstream is likely to echo. */
export class Masker {
  readonly #spellings = new Set<string>();
  #longestFirst: string[] | undefined;

  add(value: string): void {
    for (const form of new Set([value, ...partsOf(value.trim())])) {
      if (form.length >= SHORTEST_MASKED) for (const spelling of spellingsOf(form)) this.#remember(spelling);
    }
  }

  mask(text: string): string {
    this.#longestFirst ??= [...this.#spellings].toSorted((a, b) => b.length - a.length);
    let masked = text;
    for (const spelling of this.#longestFirst) {
      if (masked.includes(spelling)) masked = masked.replaceAll(spelling, MASK);
    }
    return masked;
  }

  #remember(spelling: string): void {
    if (this.#spellings.has(spelling)) return;
    this.#spellings.add(spelling);
    this.#longestFirst = undefined;
  }
}

/** A credential that is kept with its scheme, in an option or in a URL is often echoed alone. */
function partsOf(value: string): string[] {
  const [, afterLabel = ''] = /^(?:(?:bearer|basic|token)\s+|-{0,2}[\w.-]+=)(.{8,})$/is.exec(value) ?? [];
  return [value, afterLabel, unescape(URL.parse(value)?.password ?? '')];
}

function spellingsOf(value: string): string[] {
  const inJson = escapeForJson(value);
  const bytes = Buffer.from(value);
  return [
    value,
    inJson,
    escapeForJson(inJson),
    inJson.replaceAll('/', '\\/'),
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ '': value }).toString().slice(1),
    bytes.toString('base64').replace(/=+$/, ''),
    bytes.toString('base64url'),
  ];
}

function escapeForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
