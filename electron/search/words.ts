import { stem } from 'porter2';
import { STOP_WORDS } from './vocabulary/weak-words.ts';

export interface Terms {
  /** In the order of the text. Identifiers are split, and scripts without spaces become pairs of characters. */
  words: string[];
  /** The stem of each word. */
  terms: string[];
  /** The stems of two-part words left whole, so that "GitHub" matches "github". */
  joined: string[];
}

const LONGEST_WORD = 60;
const IGNORED = new Set(STOP_WORDS.split(/\s+/));
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(String.raw`[${UNSPACED}]+|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, 'gv');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'v');
const WORD_BOUNDARIES =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\p{N})|(?<=\p{N})(?=\p{L}{2})/u;

/** To read many texts, pass the same `seen` each time: most of their words repeat, and are stemmed only once. */
export function readTerms(text: string, seen = new Map<string, Terms>()): Terms {
  const all: Terms = { words: [], terms: [], joined: [] };
  for (const run of withoutAccents(text).match(RUNS) ?? []) {
    let read = seen.get(run);
    if (!read) seen.set(run, (read = readRun(run)));
    for (const word of read.words) all.words.push(word);
    for (const term of read.terms) all.terms.push(term);
    for (const term of read.joined) all.joined.push(term);
  }
  return all;
}

function readRun(run: string): Terms {
  const isUnspaced = IS_UNSPACED.test(run);
  const parts = isUnspaced ? pairsOf(run) : run.split(WORD_BOUNDARIES);
  const words = meaningful(parts);
  const wholes = !isUnspaced && parts.length === 2 ? meaningful([run]) : [];
  return { words, terms: words.map((word) => stem(word)), joined: wholes.map((word) => stem(word)) };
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
