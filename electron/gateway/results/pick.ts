import { NovaError } from '../../../shared/errors.ts';
import { pointerKeys } from '../../../shared/json-pointer.ts';
import { isJsonText, pageOfItems, textAt } from './json-text.ts';
import { pageOfBytes, type ResultPage, type PageRequest } from './pages.ts';

/** The value that a JSON Pointer names: a list by its items, a string as its text, anything else as JSON. */
export function pageAtPointer(stored: string, pointer: string, request: PageRequest): ResultPage {
  const keys = pointerKeys(pointer);
  if (!keys) throw badPointer('must be empty or start with a slash, as /items/0/name does');
  const value = textAt(jsonIn(stored), keys);
  if (value === undefined) throw badPointer('names nothing in this result');
  const items = pageOfItems(value, request);
  if (items) return items;
  const bytes = Buffer.from(value.startsWith('"') ? (JSON.parse(value) as string) : value);
  return pageOfBytes(bytes.subarray(request.offset), bytes.length, request);
}

function jsonIn(stored: string): string {
  const whole = stored.trim();
  // Structured content is stored as the last line, after any text that came with it.
  const json = [whole, whole.slice(whole.lastIndexOf('\n') + 1)].find(isJsonText);
  if (json === undefined) throw badPointer('cannot be used, because this result is not JSON');
  return json;
}

function badPointer(message: string): NovaError {
  return new NovaError(
    'invalid_arguments',
    `The pointer ${message}. Try another, or read by offset or pattern.`,
    {
      problems: [{ path: '/pointer', message }],
    },
  );
}
