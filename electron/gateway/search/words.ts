import { stem } from 'porter2';
import { STOP_WORDS } from './vocabulary/weak-words.ts';

export interface Terms {
  /** In the order of the text. Identifiers are split, and scripts without spaces become pairs. */
  words: string[];
  /** The stem of each. */
  terms: string[];
  /** The stems of two-part words left whole, so that "GitHub" meets "github". */
  joined: string[];
}

const LONGEST_WORD = 60;
const IGNORED = new Set(STOP_WORDS.split(/\s+/));
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, 'gv');
const HUMPS =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N})|(?<=\p{N})(?=\p{L}{2})/u;

export function readTerms(text: string): Terms {
  const pieces: string[] = [];
  const wholes: string[] = [];
  for (const [run, unspaced] of withoutAccents(text).matchAll(RUNS)) {
    const parts = unspaced ? pairsOf(unspaced) : run.split(HUMPS);
    for (const part of parts) pieces.push(part);
    if (!unspaced && parts.length === 2) wholes.push(run);
  }
  const words = meaningful(pieces);
  return {
    words,
    terms: words.map((word) => stem(word)),
    joined: meaningful(wholes).map((word) => stem(word)),
  };
}

export function termsOf(text: string): string[] {
  return readTerms(text).terms;
}

function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

function meaningful(words: string[]): string[] {
  return words
    .map((word) => word.toLowerCase())
    .filter((word) => word.length <= LONGEST_WORD && !IGNORED.has(word));
}

function pairsOf(run: string): string[] {
  const letters = Array.from(run);
  return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => `${letters[at]}${letter}`);
}
