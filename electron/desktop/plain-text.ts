import { shorten } from '../../shared/text.ts';

/** One short line, safe where Nova does not draw it: no line breaks, and nothing hidden or reordered. */
export function plainLine(text: string, maxLength: number): string {
  return shorten(text.replaceAll(/\s+/g, ' ').trim(), maxLength).replaceAll(/[\p{Cc}\p{Cf}]/gu, '\uFFFD');
}
