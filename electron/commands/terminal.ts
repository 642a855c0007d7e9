/** Control characters other than line break and tab, and the marks that reorder text. */
const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Escapes characters that could control the terminal. It uses JSON's escapes, so JSON stays valid. */
export function plain(text: string): string {
  return text.replace(
    CONTROL_CHARACTERS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(text: string): void {
  console.log(plain(text));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For remarks that must stay out of piped output. */
export function remark(text: string): void {
  console.error(plain(text));
}
