import { NovaError } from './errors.ts';
import { humanize } from './titles.ts';

export const PRIVATE_NETWORK = 'It is on this computer or my private network';

/** Any failure, in words for the person. Everything that the window or the tray says of one comes from here. */
export function inPlainWords(error: Error): string {
  return error.message
    .replace(/^[a-z]\w*(?=: )/, humanize)
    .replaceAll('allowPrivateNetwork', `“${PRIVATE_NETWORK}” ticked`);
}

/** The field that a failure is about, and what to say beside it. */
export function fieldFault(error: Error): { field: string; message: string } | null {
  const field = error instanceof NovaError && error.detail.field;
  return typeof field === 'string' ? { field, message: inPlainWords(error) } : null;
}
