import { invalidField, NovaError } from '../../shared/errors.ts';
import { limits } from '../../shared/limits.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { SourceRecord, ToolServerRecord } from '../sources/types.ts';

/** What makes a source valid, beyond the shape of each field. */

/** Nova or the protocol sets these, and a fixed value would break or misdirect requests. */
const RESERVED_HEADERS =
  /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|mcp-session-id)$/i;

/** Each secret that a source uses, with the field that names it. */
export function secretsOf(source: SourceRecord): [field: string, secretId: string][] {
  const { auth } = source;
  const values = {
    headers: source.headers,
    ...(source.kind === 'mcp' && { env: source.env, args: source.args }),
  };
  const uses = Object.entries(values).flatMap(([field, group]) =>
    Object.entries(group).flatMap(([key, value]): [string, string][] =>
      typeof value === 'string' ? [] : [[`${field}.${key}.secretId`, value.secretId]],
    ),
  );
  if ('secretId' in auth) uses.push(['auth.secretId', auth.secretId]);
  if (auth.type === 'oauth' && auth.clientSecretId) uses.push(['auth.clientSecretId', auth.clientSecretId]);
  return uses;
}

/** Each address that a source has, with its field. */
export function urlsOf(source: SourceRecord): [field: string, url: string][] {
  const oauth = source.kind === 'api' && source.auth.type === 'oauth' ? source.auth : undefined;
  const urls =
    source.kind === 'mcp'
      ? { url: source.url }
      : {
          baseUrl: source.baseUrl,
          documentUrl: source.documentUrl,
          'auth.authorizationUrl': oauth?.authorizationUrl,
          'auth.tokenUrl': oauth?.tokenUrl,
        };
  return Object.entries(urls).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
}

/** Everything that can be judged without waiting, so that nothing can change between this and the save. */
export function checkSource({ store }: Pick<Gateway, 'store'>, source: SourceRecord): void {
  checkPolicy(source);
  if (source.kind === 'mcp') checkTransport(source);
  for (const [field, secretId] of secretsOf(source)) {
    if (!store.secrets.getIn(source.workspaceId, secretId))
      throw invalidField(field, 'there is no secret with that id');
  }
  const others = store.sources.in(source.workspaceId).filter(({ id }) => id !== source.id);
  // `a` and `a_` could both own the id `mcp__a___b`.
  const clash = others.find(({ name }) => name.replace(/_$/, '') === source.name.replace(/_$/, ''));
  if (clash)
    throw new NovaError(
      'name_conflict',
      `This workspace already has a source named ${clash.name}. Choose another name.`,
      { field: 'name' },
    );
  if (others.length >= limits.sourcesPerWorkspace) {
    throw new NovaError(
      'limit_exceeded',
      `A workspace holds at most ${limits.sourcesPerWorkspace} sources. Remove one, or use another workspace.`,
    );
  }
}

function checkPolicy({
  allowedTools,
  blockedTools,
  gatedTools,
  approval,
  headers,
  auth,
}: SourceRecord): void {
  if (allowedTools && blockedTools)
    throw invalidField('allowedTools', 'cannot be set together with blockedTools. Set one of them to null.');
  if (gatedTools && approval !== 'once' && approval !== 'always')
    throw invalidField('gatedTools', 'needs approval to be once or always');
  for (const name of Object.keys(headers)) {
    if (RESERVED_HEADERS.test(name)) throw invalidField(`headers.${name}`, 'is set by Nova for each request');
    if (/^authorization$/i.test(name) && ['bearer', 'oauth', 'basic'].includes(auth.type)) {
      throw invalidField(`headers.${name}`, 'is already set by auth');
    }
  }
}

function checkTransport(server: ToolServerRecord): void {
  const { transport, url, command, args, env, cwd, auth, headers } = server;
  const isLocal = transport === 'stdio';
  if (isLocal && !command?.trim()) throw invalidField('command', 'is required for the stdio transport');
  if (!isLocal && !url) throw invalidField('url', `is required for the ${transport} transport`);
  const misplaced = isLocal
    ? { url, auth: auth.type !== 'none', headers: Object.keys(headers).length }
    : { command, args: args.length, env: Object.keys(env).length, cwd };
  const [field] = Object.entries(misplaced).find(([, isSet]) => isSet) ?? [];
  if (field) throw invalidField(field, `does not apply to the ${transport} transport`);
}
