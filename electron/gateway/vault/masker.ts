const MASK = '[secret]';
/** Anything shorter turns up in ordinary text, where masking it would garble results and give it away. */
const SHORTEST_MASKED = 4;

/** Hides a set of values in text, in each spelling that an upstream is likely to echo. */
export class Masker {
  readonly #spellings = new Set<string>();
  #longestFirst: string[] | undefined;

  add(value: string): void {
    // A credential kept with its scheme is often echoed without it.
    for (const form of new Set([
      value,
      value.trim(),
      value.trim().replace(/^(bearer|basic|token)\s+/i, ''),
    ])) {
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
