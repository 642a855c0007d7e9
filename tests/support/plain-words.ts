import { routeTable } from '../../shared/contract/routes.ts';
import { errorStatuses } from '../../shared/errors.ts';

const fieldNames = [...routeTable.values()].flatMap(({ input }) => Object.keys(input.shape));
const anyOf = (names: Iterable<string>) =>
  new RegExp(String.raw`\b(${[...new Set(names)].join('|').replaceAll('.', String.raw`\.`)})\b`);

const signs: Record<string, RegExp> = {
  'an envelope': /untrusted-data/,
  'a built-in tool':
    /\b(call_nova_operation|wait_for_approval|read_result|get_job|find_operations|load_tools|load_skill|search_help)\b/,
  'words for a model': /\b[Tt]he person\b|Note from Nova|[Cc]all again|repeat (the|this) call/,
  'words for a script': /to see the ids|with that id|--port|--data-dir|\bto null\b/,
  'an error code': anyOf(Object.keys(errorStatuses).filter((code) => code.includes('_'))),
  'a system code': /\bE(CONN[A-Z]+|NOENT|NOTFOUND|ACCES|PERM|NOSPC|ISDIR|NOTDIR|ADDRINUSE)\b|UND_ERR/,
  'a route': anyOf(routeTable.keys()),
  'an API field': anyOf(fieldNames.filter((name) => /[A-Z]/.test(name))),
  'a field of an error': /\b(upstream_message|approval_id|may_have_run|input_schema|retry_after_ms|job_id)\b/,
  'a path': /\b[a-z]\w*\.\d+(\.[a-z]|:)|^[a-z]\w*(\.[\w-]+)*: (must|is|has|there)\b/m,
  'a validator':
    /Too (small|big)|Invalid (input|option|string|key|ISO|URL|element)|Unrecognized key|expected \w+(, received| to (be|have))|must NOT|must match|must be (equal to|[<>]|string|integer|number|array|object|boolean)|the schema\b/,
  'a programming error':
    /\[object Object\]|\bundefined\b|\bNaN\b|(Type|Range|Syntax|Zod)Error|Cannot read prop/,
  'a marked line break': /U\+000[AD]/,
};

/** What in a text is not meant for a person. Empty if it is plain. */
export function unplain(text: string): string[] {
  return Object.entries(signs).flatMap(([kind, sign]) => {
    const found = sign.exec(text);
    return found ? [`${kind}: ${text.slice(Math.max(found.index - 60, 0), found.index + 100)}`] : [];
  });
}
