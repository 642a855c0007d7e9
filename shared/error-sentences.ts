import { parseIfJson } from './json-text.ts';
import { isJsonObject } from './json.ts';

/** The fields in which APIs explain a failure, as opposed to its codes and links. */
const EXPLAINS = /^(errors?|(error_?)?(messages?|description|summary)|msg|title|details?|reason)$/i;
const DEEPEST = 4;
const MOST_SENTENCES = 5;
const PAGE_TITLE = /^\s*<(?:!doctype|html)[^]{0,2000}?<title>([^<]+)</i;
/** Node.js and Python each print the reason for a crash on one line, among the places in their code. */
const STACK_TRACE = /^(?: +at .+:\d+:\d+\)?|Traceback \(most recent call last\):)$/m;
const CRASH_REASON = /^[\w.]*(?:Error|Exception)(?: \[\w+\])?: .+/gm;

function textsIn(value: unknown, depth: number): string[] {
  if (typeof value === 'string') return value.trim() ? [value.trim()] : [];
  if (depth === DEEPEST) return [];
  const fields = isJsonObject(value) ? Object.entries(value).filter(([name]) => EXPLAINS.test(name)) : [];
  const inner: unknown[] = Array.isArray(value) ? value : fields.map(([, field]) => field);
  return inner.flatMap((each) => textsIn(each, depth + 1));
}

/** What a source's answer to a failed call says to a person. An answer with no such part is given whole. */
export function errorSentences(answer: string): string {
  const crash = STACK_TRACE.test(answer) ? answer.match(CRASH_REASON) : null;
  const parsed = parseIfJson(answer) ?? PAGE_TITLE.exec(answer)?.[1] ?? crash;
  const texts = [...new Set(textsIn(parsed, 0))].slice(0, MOST_SENTENCES);
  if (texts.length === 0) return answer;
  return texts.map((text) => (/[.!?。]$/.test(text) ? text : `${text}.`)).join(' ');
}
