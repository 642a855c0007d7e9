type Piece = { text: string } | { hidden: string };

/** Characters that are invisible, look like a space, or reorder the text around them. */
const unseen = String.raw`[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]--[ ]]`;
/** The joiner and the selector that ordinary emoji are built with. */
const insideEmoji = String.raw`(?<=\p{Extended_Pictographic})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})`;

const patterns = {
  line: new RegExp(`(?:(?=${unseen})(?!${insideEmoji}).){1,1000}`, 'gsv'),
  block: new RegExp(String.raw`(?:(?=${unseen})(?![\n\t]|\r\n|${insideEmoji}).){1,1000}`, 'gsv'),
};

/** In a `line`, such as a name, line breaks and tabs count as hidden too. */
export type Shape = keyof typeof patterns;

export function splitHidden(text: string, shape: Shape): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: hidden, index } of text.matchAll(patterns[shape])) {
    if (index > end) pieces.push({ text: text.slice(end, index) });
    pieces.push({ hidden });
    end = index + hidden.length;
  }
  if (end < text.length) pieces.push({ text: text.slice(end) });
  return pieces;
}

export function describeHidden(run: string): string {
  const codes = Array.from(run, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  });
  return codes.length <= 3 ? codes.join(' ') : `${codes.length} hidden characters`;
}

/** For places that take only a string, such as an option or a label. */
export function revealed(text: string): string {
  return text.replace(patterns.line, (run) => `[${describeHidden(run)}]`);
}

/** Looks through keys and values at every depth, including what is not on screen yet. */
export function holdsHidden(value: unknown): boolean {
  if (typeof value === 'string') return value.search(patterns.block) >= 0;
  if (Array.isArray(value)) return value.some(holdsHidden);
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, child]) => key.search(patterns.line) >= 0 || holdsHidden(child));
}
