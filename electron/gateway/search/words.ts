import { stem } from 'porter2';

const LONGEST_WORD = 40;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, 'gv');
const HUMPS =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N})|(?<=\p{N})(?=\p{L}{2})/u;

const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could d did do does for from had has have he her
  here him his how i if in into is it its just ll m may me might my of on onto or our please re s shall she should
  so some such t than that the their them then there these they this those to us ve very was we were what which
  while who whom whose why will with would you your`.split(/\s+/),
);

/** Lower-case words without accents. Identifiers are split, and scripts without spaces become pairs. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  const words: string[] = [];
  for (const [run, unspaced] of plain.matchAll(RUNS)) {
    if (unspaced) words.push(...pairsOf(unspaced));
    else if (run.length <= LONGEST_WORD) words.push(...partsOf(run));
  }
  return words.filter((word) => !STOP_WORDS.has(word));
}

export function termsOf(text: string): string[] {
  return wordsOf(text).map((word) => stem(word));
}

/** The whole stays beside its parts, so that "GitHub" meets "github". */
function partsOf(run: string): string[] {
  const parts = run.split(HUMPS);
  return (parts.length === 2 ? [...parts, run] : parts).map((part) => part.toLowerCase());
}

function pairsOf(run: string): string[] {
  const letters = Array.from(run);
  return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => `${letters[at]}${letter}`);
}
