// Finds the records in lines of text. Each pattern is for a whole line, so that text on a page cannot pose as an element.
import { ELEMENT, type CallIds } from './call-ids.ts';
import { asId } from './nouns.ts';
import { mention, type SeenId } from './sighting.ts';

const NAME = '"(?:[^"\\\\]|\\\\.)*"';
const MARKS = '(?: \\[[^\\]]*\\])*?';
/** `- button "Save" [ref=e13]`, perhaps in YAML's quotes, and perhaps with its text after a colon. */
const REF_LAST = new RegExp(
  `^(?:- )?'?(?<role>[\\w-]+)(?: (?<name>${NAME}))?${MARKS} \\[ref=(?<id>\\w+)\\]${MARKS}'?(?::(?: (?<text>.*))?)?$`,
);
/** `uid=1_3 button "Save"` */
const REF_FIRST = new RegExp(`^(?:uid|ref)=(?<id>\\w+) (?<role>[\\w-]+)(?: (?<name>${NAME}))?`);
/** `- Harbor Street Bakery (id: 42)` */
const NAME_AND_ID = /^(?:[-*•] |\d+\. )?(?<name>[^:()[\]]{1,200}) [([]id[:=] ?(?<id>[^\s)\]]+)[)\]]$/i;
const PAGE_ADDRESS = /^(?:- )?(?:page )?url: (\S{1,2000})$/im;
const FIELD = /^(?:[-*] )?\**([\p{L} _]{1,30})\**:\** (.+)$/u;
/** What these hold was typed, perhaps by an assistant. */
const INPUTS = /box$|^spinbutton$/;
const FAILURE = /^\W*(error|no\b|unknown|invalid|could not|cannot|failed)|not found|does not exist/i;
const LONGEST_LINE = 2000;
const MENTIONS = { most: 1000, inChars: 256_000 };

/** The address of the page that a result's elements are on, if it says. */
export function pageIn(text: string): string | undefined {
  return PAGE_ADDRESS.exec(text.slice(0, MENTIONS.inChars))?.[1];
}

function sightingInLine(
  line: string,
  { kind, scope }: CallIds,
  page: string | undefined,
): SeenId | undefined {
  const element = (REF_LAST.exec(line) ?? REF_FIRST.exec(line))?.groups;
  if (element) {
    const { id = '', role = '', name, text } = element;
    const said = name?.replaceAll(/\\(.)/g, '$1') ?? (text && !INPUTS.test(role) && `"${text}"`);
    return { id, kind: ELEMENT, record: { name: said ? `${role} ${said}` : role, ...(page && { page }) } };
  }
  const { name, id: written } = NAME_AND_ID.exec(line)?.groups ?? {};
  const id = asId(written);
  return id === undefined ? undefined : { id, kind, scope, record: { name } };
}

/** A short answer in words to a read by id, with its `Name: value` lines as fields. */
function asRecord(text: string): SeenId['record'] {
  if (text.length > LONGEST_LINE || !text.trim() || FAILURE.test(text)) return undefined;
  const fields = text.split('\n').flatMap((line) => {
    const [, name, value] = FIELD.exec(line.trim()) ?? [];
    return name === undefined ? [] : [[name, value] as const];
  });
  // The first of a name counts, since a later line may be inside another field's text.
  const first = fields.filter(([name], at) => fields.findIndex(([other]) => other === name) === at);
  return first.length > 0 ? Object.fromEntries(first) : { text: text.trim() };
}

/** Yields undefined now and then, so that a long text without ids can be read in slices too. */
export function* sightingsInText(text: string, call: CallIds, asked?: SeenId): Generator<SeenId | undefined> {
  const record = asked && asRecord(text);
  if (asked && record) yield { ...asked, scope: call.scope, record, isPartial: true };
  else if (/\b(ref|u?id)[:=]/i.test(text)) {
    const page = pageIn(text);
    let isPage = false;
    for (const [line] of text.matchAll(/.+/g)) {
      const seen = line.length > LONGEST_LINE ? undefined : sightingInLine(line.trim(), call, page);
      isPage ||= seen?.kind === ELEMENT;
      yield seen;
    }
    // A mention would outlast the page.
    if (isPage) return;
  }
  const words = text
    .slice(0, MENTIONS.inChars)
    .matchAll(/(?<![\w-])(?=[\w-]{0,127}\d|[A-Z]{5,10}\b)[\w-]{1,128}(?![\w-])/g);
  for (const [word] of words.take(MENTIONS.most)) yield mention(asId(word) ?? word);
}
