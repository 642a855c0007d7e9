/** Controls other than line break and tab, and the marks that reorder text. */
const STEERS_THE_TERMINAL = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text from a server or an assistant stays text. The escapes are JSON's, so JSON keeps its meaning. */
export function plain(text: string): string {
  return text.replace(
    STEERS_THE_TERMINAL,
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
