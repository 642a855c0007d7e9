import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { parseIfJson } from '../../../shared/json-text.ts';
import { assertParsable, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import type { Help } from '../../help/help.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Store } from '../../store/store.ts';
import type { Answers } from '../answers/answers.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { KeptResults } from '../approvals/kept-results.ts';
import type { RequestArguments } from '../approvals/request-arguments.ts';
import { listedSchema } from '../arguments/listed/listed-schema.ts';
import type { Answer, AssistantCaller } from '../call/call.ts';
import type { Projects } from '../call/projects.ts';
import { badArguments } from '../call/refusals.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Finder } from '../catalogue/finder.ts';
import type { Names } from '../catalogue/names.ts';
import type { Connections } from '../connections/connections.ts';
import type { Sessions } from '../connections/sessions.ts';
import type { Checker } from '../gate/checker.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Results } from '../results/results.ts';

export interface BuiltInNeeds {
  store: Store;
  help: Help;
  connections: Connections;
  sessions: Sessions;
  projects: Projects;
  catalogue: Catalogue;
  names: Names;
  finder: Finder;
  approvals: Approvals;
  keptResults: KeptResults;
  requestArguments: RequestArguments;
  jobs: Jobs;
  results: Results;
  checker: Checker;
  answers: Answers;
}

export interface Context {
  needs: BuiltInNeeds;
  caller: AssistantCaller;
  connection: ConnectionRecord;
}

export interface BuiltIn {
  name: string;
  /** Selects the gate's checks for this tool. For `call`, the gate checks the operation that the tool runs instead. */
  occasion: 'orientation' | 'lookUp' | 'discovery' | 'call';
  listing(): Tool;
  run(args: JsonObject, context: Context): Answer | Promise<Answer>;
}

interface Declaration<Shape extends z.ZodRawShape> extends Pick<BuiltIn, 'name' | 'occasion'> {
  title: string;
  description: string;
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, context: Context): Answer | Promise<Answer>;
}

export function builtIn<Shape extends z.ZodRawShape>(declaration: Declaration<Shape>): BuiltIn {
  const { name, occasion, title, description } = declaration;
  const input = z.object(declaration.input);
  const inputSchema = (): JsonObject => {
    const { properties, required } = z.toJSONSchema(input, { unrepresentable: 'any', override: trimSchema });
    return listedSchema({ type: 'object', properties, required });
  };
  const annotations =
    occasion === 'call' ? { readOnlyHint: false } : { readOnlyHint: true, openWorldHint: false };
  let listing: Tool | undefined;
  return {
    name,
    occasion,
    listing: () =>
      (listing ??= { name, title, description, inputSchema: inputSchema(), annotations } as Tool),
    run(args, context) {
      // Models often fill an optional argument with null.
      const parsed = input.safeParse(
        Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)),
      );
      if (parsed.success) return declaration.run(parsed.data, context);
      const problems = parsed.error.issues.map(({ path, message }) => ({
        path: `/${path.join('/')}`,
        message,
      }));
      throw badArguments(problems, inputSchema());
    },
  };
}

/** Keeps schemas small, since they cost tokens in every conversation. */
function trimSchema({ jsonSchema }: { jsonSchema: JsonObject }): void {
  delete jsonSchema.maximum;
  if (jsonSchema.type === 'object') jsonSchema.additionalProperties = true;
}

/** Also accepts the value as a JSON string, which models often send. */
export function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => {
    if (typeof value !== 'string') return value;
    assertParsable(value);
    const parsed = parseIfJson(value);
    return parsed === undefined ? value : parsed;
  }, schema);
}

export const rowLimit = lenient(z.int().min(1)).optional();

export function rows(limit: number | undefined, usual: number): number {
  return Math.min(limit ?? usual, limits.pageRows);
}

export function jsonResult(value: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] };
}
