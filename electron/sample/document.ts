import { z } from 'zod';
import type { JsonObject } from '../../shared/json.ts';
import { fieldWork } from './field-work.ts';
import type { SampleOperation } from './operation.ts';
import { sales } from './sales.ts';

export const operations: SampleOperation[] = [...sales, ...fieldWork];

function schemaOf(input: z.ZodObject): z.core.JSONSchema.JSONSchema {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    // zod's patterns for emails and times are very long, and `format` already says the same.
    override: ({ jsonSchema }) => {
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
  return schema;
}

function describe({ method, path, input, exampleId, ...operation }: SampleOperation): JsonObject {
  const schema = schemaOf(input);
  const fields = Object.entries(schema.properties ?? {});
  const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string', examples: [exampleId] },
  }));
  const inQuery =
    method === 'GET' ? fields.map(([name, field]) => ({ name, in: 'query', schema: field })) : [];
  const requestBody = { required: 'required' in schema, content: { 'application/json': { schema } } };
  return {
    operationId: operation.operationId,
    summary: operation.summary,
    description: operation.description,
    'x-permissions': operation.permissions,
    ...(method === 'POST' && { 'x-destructive': operation.destructive ?? false }),
    parameters: [...inPath, ...inQuery],
    ...(method !== 'GET' && fields.length > 0 && { requestBody }),
    responses: { [operation.status ?? 200]: { description: 'Done.', content: { 'application/json': {} } } },
  };
}

export function sampleDocument(): string {
  const paths: Record<string, JsonObject> = {};
  for (const operation of operations) {
    (paths[operation.path] ??= {})[operation.method.toLowerCase()] = describe(operation);
  }
  const info = {
    title: 'Field service (sample)',
    version: '1',
    description:
      "Nova's sample: the customers, quotes, work orders, invoices and agreements of a made-up heating and cooling contractor.",
  };
  return JSON.stringify({ openapi: '3.1.0', info, paths }, null, 2);
}
