import { JSONRPCErrorResponseSchema, JSONRPCResultResponseSchema } from '@modelcontextprotocol/core';
import { isJsonObject } from '../../../shared/json.ts';

/**
 * The SDK finds out that a request is not a response by parsing it as one, four times over, and a parse that fails is
 * slow. This has both schemas refuse at once a message that lacks their one required member.
 */
export function ruleOutResponsesQuickly(): void {
  const schemas = { result: JSONRPCResultResponseSchema, error: JSONRPCErrorResponseSchema };
  for (const [member, schema] of Object.entries(schemas)) {
    const safeParse = schema.safeParse.bind(schema);
    const refusal = safeParse({ jsonrpc: '2.0', id: 0 });
    Object.assign(schema, {
      safeParse: (value: unknown) => (isJsonObject(value) && !(member in value) ? refusal : safeParse(value)),
    });
  }
}
