import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';

export function placeOf(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** Its message never quotes the text, which may hold credentials. */
export class JsoncError extends Error {
  readonly offset: number;

  constructor(problem: string, offset: number) {
    super(problem);
    this.offset = offset;
  }
}

/** JSON that may have comments and trailing commas. Undefined when the text holds no value. */
export function parseJsonc(text: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new JsoncError('nested too deeply', 0);
  }
  const [first] = errors;
  if (!first) return root;
  const problem = printParseErrorCode(first.error).replaceAll(/(?<=.)[A-Z]/g, ' $&');
  throw new JsoncError(problem.toLowerCase(), first.offset);
}
