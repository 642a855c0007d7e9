import { z } from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { download, type Route } from '../../../shared/contract/route.ts';
import { permissionsFor } from '../../../shared/contract/routes.ts';
import { errorBody } from '../../../shared/contract/error-body.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { restRoutes } from './router.ts';

/** Nova's own REST API, described from the same table that serves it. */
export function openApiDocument(url: string): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const [name, route] of restRoutes) {
    (paths[route.path.replaceAll(/:(\w+)/g, '{$1}')] ??= {})[route.method.toLowerCase()] = describe(
      name,
      route,
    );
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Nova', version: manifest.version, description: manifest.description },
    servers: [{ url }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: {
        Error: { description: 'A refusal or a failure.', content: asJson(schemaOf(errorBody, 'output')) },
      },
    },
  };
}

function describe(name: string, route: Route): JsonObject {
  const { properties = {}, required = [], ...rest } = schemaOf(route.input, 'input');
  const isInPath = (field: string): boolean => route.path.split('/').includes(`:${field}`);
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([field]) => isInPath(field) || route.method === 'GET')
    .map(([field, schema]) => ({
      name: field,
      in: isInPath(field) ? 'path' : 'query',
      required: required.includes(field),
      schema,
    }));
  const inBody = route.method === 'GET' ? [] : fields.filter(([field]) => !isInPath(field));
  const needed = required.filter((field) => !isInPath(field));
  const body = { ...rest, properties: Object.fromEntries(inBody), required: needed };
  const content =
    route.output === download
      ? { 'text/csv': {}, 'application/jsonl': {} }
      : asJson(schemaOf(route.output, 'output'));
  return {
    operationId: name.replace('.', '_'),
    tags: name.split('.', 1),
    summary: route.summary,
    'x-permissions': permissionsFor(route),
    parameters,
    ...(inBody.length > 0 && { requestBody: { required: needed.length > 0, content: asJson(body) } }),
    responses: {
      [route.status ?? 200]: { description: route.summary, content },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    // A later release may add fields to any answer.
    override: ({ jsonSchema }) => {
      if (io === 'output' && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
    },
  });
  return converted;
}

function asJson(schema: object): JsonObject {
  return { 'application/json': { schema } };
}
