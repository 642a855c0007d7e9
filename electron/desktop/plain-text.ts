import { oneLine, shorten } from '../../shared/text.ts';

/** One short line for menus and notifications, without line breaks or hidden or reordering characters. */
export function plainLine(text: string, maxLength: number): string {
  return shorten(oneLine(text), maxLength).replaceAll(/[\p{Cc}\p{Cf}]/gu, '\uFFFD');
}
