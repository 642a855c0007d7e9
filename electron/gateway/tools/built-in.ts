import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { assertExactNumbers, type JsonObject } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import type { Answer, AssistantCaller } from '../gate/call.ts';
import { badArguments } from '../gate/refusals.ts';
import type { Gateway } from '../gateway.ts';

export interface Context {
  gateway: Gateway;
  caller: AssistantCaller;
  connection: ConnectionRecord;
}

export interface BuiltIn {
  name: string;
  /**
   * What stops it: `nothing`, a `pause`, a pause or the `hours`, or the whole `gate`,
   * which it passes itself. Only those that reach the gate can change anything.
   */
  stoppedBy: 'nothing' | 'pause' | 'hours' | 'gate';
  listing(): Tool;
  run(args: JsonObject, context: Context): Answer | Promise<Answer>;
}

interface Declaration<Shape extends z.ZodRawShape> extends Pick<BuiltIn, 'name' | 'stoppedBy'> {
  title: string;
  description: string;
  input: Shape;
  run(input: z.output<z.ZodObject<Shape>>, context: Context): Answer | Promise<Answer>;
}

export function builtIn<Shape extends z.ZodRawShape>(declaration: Declaration<Shape>): BuiltIn {
  const { name, stoppedBy, title, description } = declaration;
  const input = z.object(declaration.input);
  const inputSchema = (): Tool['inputSchema'] => {
    const { properties = {}, required } = z.toJSONSchema(input, {
      unrepresentable: 'any',
      override: trimSchema,
    });
    return { type: 'object', properties, ...(required && { required }) } as Tool['inputSchema'];
  };
  const annotations =
    stoppedBy === 'gate' ? { readOnlyHint: false } : { readOnlyHint: true, openWorldHint: false };
  let listing: Tool | undefined;
  return {
    name,
    stoppedBy,
    listing: () => (listing ??= { name, title, description, inputSchema: inputSchema(), annotations }),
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

/** Every assistant pays for these schemas in every conversation, and some refuse the rarer keywords. */
function trimSchema({ jsonSchema }: { jsonSchema: JsonObject }): void {
  delete jsonSchema.maximum;
  if (jsonSchema.type === 'object') jsonSchema.additionalProperties = true;
}

/** Also takes the value's JSON as a string, as models often send it. */
export function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => {
    if (typeof value !== 'string') return value;
    assertExactNumbers(value);
    try {
      return JSON.parse(value) as unknown;
    } catch {
      return value;
    }
  }, schema);
}

export const rowLimit = lenient(z.int().min(1)).optional();

export function rows(limit: number | undefined, usual: number): number {
  return Math.min(limit ?? usual, limits.pageRows);
}

export function jsonResult(value: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] };
}
