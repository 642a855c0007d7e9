// Finds the ids in plain text. Any of its lines may be quoted from somebody, so what it shows never replaces a record.
import { ELEMENT, type CallIds } from './call-ids.ts';
import { sightingsInJson } from './json-sightings.ts';
import { asId } from './nouns.ts';
import { mention, type SeenId } from './sighting.ts';
import { fieldsIn, recordsIn } from './text-records.ts';

const NAME = '"(?:[^"\\\\]|\\\\.)*"';
const MARKS = '(?: \\[[^\\]]*\\])*?';
/**
 * `- button "Save" [ref=e13]`, perhaps in YAML's quotes, and perhaps with its text after a colon. It is for a whole
 * line, so that text on a page cannot pose as an element.
 */
const REF_LAST = new RegExp(
  `^(?:- )?'?(?<role>[\\w-]+)(?: (?<name>${NAME}))?${MARKS} \\[ref=(?<id>\\w+)\\]${MARKS}'?(?::(?: (?<text>.*))?)?$`,
);
/** `uid=1_3 button "Save"` */
const REF_FIRST = new RegExp(`^(?:uid|ref)=(?<id>\\w+) (?<role>[\\w-]+)(?: (?<name>${NAME}))?`);
const PAGE_ADDRESS = /^(?:- )?(?:page )?url: (\S{1,2000})$/im;
/** What these hold was typed, perhaps by an assistant. */
const INPUTS = /box$|^spinbutton$/;
const FAILURE =
  /^\W*(error|no\b|unknown|invalid|could not|cannot|unable|failed|sorry)|not found|does not exist|try again|rate limit|denied|forbidden|unauthori[sz]ed|timed out|unavailable/i;
const WORD_WITH_ID = /(?<![\w-])(?=[\w-]{0,127}\d|[A-Z]{5,10}\b)[\w-]{1,128}(?![\w-])/g;
const LONGEST_LINE = 2000;
const SEARCHED_CHARS = 256_000;
const MOST_MENTIONS = 1000;

/** The address of the page that a result's elements are on, if it says. */
export function pageIn(text: string): string | undefined {
  return PAGE_ADDRESS.exec(text.slice(0, SEARCHED_CHARS))?.[1];
}

function elementIn(line: string, page: string | undefined): SeenId | undefined {
  const element = line.length <= LONGEST_LINE && (REF_LAST.exec(line) ?? REF_FIRST.exec(line))?.groups;
  if (!element) return undefined;
  const { id = '', role = '', name, text } = element;
  const said = name?.replaceAll(/\\(.)/g, '$1') ?? (text && !INPUTS.test(role) && `"${text}"`);
  return { id, kind: ELEMENT, record: { name: said ? `${role} ${said}` : role, ...(page && { page }) } };
}

/** The opening of an answer in words to a read by id. What follows a blank line is the thing's own text. */
function recordOfAnswer(text: string): SeenId['record'] {
  const lines = text
    .slice(0, LONGEST_LINE)
    .trim()
    .replace(/^(#.*)\n\s*\n/, '$1\n')
    .split(/\n\s*\n/, 1)
    .join('')
    .split('\n');
  const fields = fieldsIn(lines);
  const [first = ''] = lines;
  if (first === '' || FAILURE.test(first)) return undefined;
  if (Object.keys(fields).length > 0) return fields;
  return text.length <= LONGEST_LINE ? { text: lines.join('\n') } : undefined;
}

export function* partly(sightings: Iterable<SeenId>): Generator<SeenId> {
  for (const seen of sightings) yield seen.record ? { ...seen, isPartial: true } : seen;
}

/** Yields undefined now and then, so that a long text without ids can be read in slices too. */
export function* sightingsInText(text: string, call: CallIds, asked?: SeenId): Generator<SeenId | undefined> {
  let isPage = false;
  if (/\b(ref|uid)=/.test(text)) {
    const page = pageIn(text);
    for (const [line] of text.matchAll(/.+/g)) {
      const element = elementIn(line.trim(), page);
      isPage ||= element !== undefined;
      yield element;
    }
  }
  // A mention of an element would outlast its page.
  if (isPage) return;
  const start = text.slice(0, SEARCHED_CHARS);
  const record = asked && recordOfAnswer(text);
  if (asked && record) yield { ...asked, scope: call.scope, record, isPartial: true };
  else if (call.does === 'lists' || call.does === 'creates') {
    for (const paragraph of start.split(/\r?\n[ \r]*\n/)) {
      yield* partly(sightingsInJson(recordsIn(paragraph), call));
      yield;
    }
  }
  for (const [word] of start.matchAll(WORD_WITH_ID).take(MOST_MENTIONS)) yield mention(asId(word) ?? word);
}
