import { stem } from 'porter2';
import { STOP_WORDS } from './vocabulary/weak-words.ts';

export interface Terms {
  /** Stemmed, in the order of the text. Identifiers are split, and scripts without spaces become pairs. */
  terms: string[];
  /** Two-part words left whole, so that "GitHub" meets "github". */
  joined: string[];
}

const LONGEST_WORD = 60;
const IGNORED = new Set(STOP_WORDS.split(/\s+/));
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, 'gv');
const HUMPS =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N})|(?<=\p{N})(?=\p{L}{2})/u;

export function readTerms(text: string): Terms {
  const words: string[] = [];
  const joined: string[] = [];
  for (const [run, unspaced] of withoutAccents(text).matchAll(RUNS)) {
    const parts = unspaced ? pairsOf(unspaced) : run.split(HUMPS);
    for (const part of parts) words.push(part);
    if (!unspaced && parts.length === 2) joined.push(run);
  }
  return { terms: stemsOf(words), joined: stemsOf(joined) };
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

function stemsOf(words: string[]): string[] {
  return words
    .map((word) => word.toLowerCase())
    .filter((word) => word.length <= LONGEST_WORD && !IGNORED.has(word))
    .map((word) => stem(word));
}

function pairsOf(run: string): string[] {
  const letters = Array.from(run);
  return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => `${letters[at]}${letter}`);
}
