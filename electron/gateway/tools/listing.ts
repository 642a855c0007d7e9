import type { Tool } from '@modelcontextprotocol/server';
import { limits } from '../../../shared/limits.ts';
import { shorten } from '../../../shared/text.ts';
import type { ConnectionRecord } from '../../store/record-types.ts';
import { overrideOf, type Operation } from '../catalogue/operation.ts';
import type { Gateway } from '../gateway.ts';
import { isOffered, mayCall } from '../grants.ts';

const DEFERRED_SCHEMA = { type: 'object', additionalProperties: true } as const;

type Needs = Pick<Gateway, 'catalogue' | 'names'>;

export function maySee(connection: ConnectionRecord, operation: Operation): boolean {
  return connection.listing === 'all' ? isOffered(operation) : mayCall(connection, operation);
}

/** The operations in a connection's tool list, as many as there is room for, in a stable order. */
export function listOperations(gateway: Needs, connection: ConnectionRecord, room: number): Tool[] {
  const entries = gateway.catalogue.entries(connection.workspaceId);
  const undeferred = entries.filter(({ source }) => source.defer === false);
  const others =
    connection.toolLoading === 'search' ? [] : entries.filter(({ source }) => source.defer !== false);
  const tools = new Map<string, Tool>();
  for (const { source, operations } of [...undeferred, ...others]) {
    const chosen = source.kind === 'api' ? new Set(source.listedOperations) : undefined;
    for (const operation of operations) {
      if (tools.size >= room) return [...tools.values()];
      if (chosen?.has(operation.name) === false || !maySee(connection, operation)) continue;
      const name = gateway.names.listedName(connection, operation);
      // A tool named just like another's alias is left to search, since the name leads to the other.
      if (gateway.names.resolve(connection, name) === operation)
        tools.set(name, toTool(gateway, connection, operation, name));
    }
  }
  return [...tools.values()];
}

function toTool(
  { catalogue }: Needs,
  connection: ConnectionRecord,
  operation: Operation,
  name: string,
): Tool {
  const { source } = operation;
  const { title, description, inputSchema, annotations, icons, _meta } = catalogue.definition(operation);
  const deferred = connection.toolLoading === 'deferred' && source.defer !== false;
  const notes = [
    deferred && 'Get its arguments with load_tools first.',
    source.asyncTools?.includes(operation.name) && 'Answers at once with a job; get the result with get_job.',
  ].filter((note) => typeof note === 'string');
  const ending = notes.length > 0 ? `\n\n${notes.join(' ')}` : '';
  const { readOnly } = overrideOf(source, operation.name);
  const hints = readOnly === undefined ? annotations : { ...annotations, readOnlyHint: readOnly };
  return {
    name,
    ...(title !== undefined && { title }),
    description:
      shorten(description, limits.descriptionChars - ending.length) + (description ? ending : ending.trim()),
    inputSchema: deferred ? DEFERRED_SCHEMA : inputSchema,
    ...(hints && { annotations: hints }),
    ...(icons && !deferred && { icons }),
    ...(_meta && { _meta }),
  } as Tool;
}
