// Records that a server has written out for a reader: as JSON after a few words, as a table, or as `Name: value` lines.
import type { JsonObject } from '../../../shared/json.ts';

const FIELD = /^(?:[-*] )?\**([\p{L} _]{1,30})\**:\** (.+)$/u;
const HEADING = /^#+ (.+)$/;
/** `- Harbor Street Bakery (id: 42)` */
const NAME_AND_ID = /^(?:[-*•] |\d+\. )?(?<name>[^:()[\]]{1,200}) [([]id[:=] ?(?<id>[^\s)\]]+)[)\]]/i;
const TABLE_RULE = /^\|[ :|-]+\|$/;
const FRAMED_JSON = /^[^[{]{0,200}?(?::\s*|```(?:json)?\s*)(?=[[{])/;

/** The JSON in a text such as "Found 2:" followed by a list, or in a code fence. */
export function jsonAfterWords(text: string): string | undefined {
  const lead = FRAMED_JSON.exec(text)?.[0];
  return lead === undefined ? undefined : text.slice(lead.length).trimEnd().replace(/```$/, '');
}

/** The first line of a name counts, since a later one may be inside another field's text. */
export function fieldsIn(lines: string[]): JsonObject {
  const fields = lines.flatMap((line, at): [string, string][] => {
    const heading = at === 0 && HEADING.exec(line)?.[1];
    const [, name, value = ''] = FIELD.exec(line.trim()) ?? [];
    if (heading) return [['title', heading]];
    return name === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(
    fields.filter(([name], at) => fields.findIndex(([other]) => other === name) === at),
  );
}

function rowsOf([head = '', rule = '', ...rows]: string[]): JsonObject[] | undefined {
  if (!TABLE_RULE.test(rule.trim())) return undefined;
  const cellsOf = (line: string): string[] =>
    line
      .trim()
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim());
  const names = cellsOf(head);
  return rows
    .map(cellsOf)
    .filter((cells) => cells.length === names.length)
    .map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

/** The records in one paragraph of a list. */
export function recordsIn(paragraph: string): JsonObject[] {
  const lines = paragraph.split('\n').filter((line) => line.length <= 2000);
  const tableAt = lines.findIndex((line) => line.startsWith('|'));
  const rows = tableAt === -1 ? undefined : rowsOf(lines.slice(tableAt));
  if (rows) return rows;
  const named = lines.flatMap((line) => {
    const { id, name } = NAME_AND_ID.exec(line.trim())?.groups ?? {};
    return id === undefined ? [] : [{ id, name: name?.replaceAll('**', '') }];
  });
  return named.length > 0 ? named : [fieldsIn(lines.slice(0, 50))];
}
