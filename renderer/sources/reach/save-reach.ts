import type { ApiConfig } from '../../../shared/contract/apis.ts';
import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import type { ToolServerConfig } from '../../../shared/contract/tool-servers.ts';
import type { Call } from '../../data/actions.ts';
import { isRefusal } from '../../data/bridge.ts';
import type { AuthDraft, Reach, Setting } from './reach.ts';

/** Stores a secret, and answers with its id. */
type Keep = (label: string, value: string) => Promise<string>;

/** Runs `save` with a way to store secrets, and deletes them again if it fails, so that a retry leaves no strays. */
export async function withSecrets<Saved>(
  call: Call,
  sourceName: string,
  save: (keep: Keep) => Promise<Saved>,
): Promise<Saved> {
  const created: string[] = [];
  const keep = async (label: string, value: string, attempt = 1): Promise<string> => {
    const name = `${sourceName} ${label}`.slice(0, 90) + (attempt > 1 ? ` ${attempt}` : '');
    try {
      const { id } = await call('secrets.create', { name, value });
      created.push(id);
      return id;
    } catch (error) {
      if (isRefusal(error, 'name_conflict')) return keep(label, value, attempt + 1);
      throw error;
    }
  };
  try {
    return await save(keep);
  } catch (error) {
    await Promise.allSettled(created.map((id) => call('secrets.delete', { id })));
    throw error;
  }
}

/** One at a time, since the first may have to wait for the person's consent to a key file. */
async function settle(settings: Setting[], keep: Keep): Promise<[string, TextOrSecret][]> {
  const settled: [string, TextOrSecret][] = [];
  for (const { name, value, credential, secretId, optional } of settings) {
    if (optional && !value) continue;
    const id =
      secretId ??
      (credential && value ? await keep(name.replace(/^-+/, '') || 'argument', value) : undefined);
    settled.push([name.trim(), id ? { secretId: id } : value]);
  }
  return settled;
}

async function settleAuth(auth: AuthDraft, keep: Keep): Promise<ApiConfig['auth']> {
  const { type } = auth;
  const name = auth.name.trim();
  const secret = async (label: string, value = auth.value.trim()): Promise<string> =>
    auth.secretId ?? keep(label, value);
  if (type === 'none') return { type };
  if (type === 'bearer') return { type, secretId: await secret('token') };
  if (type === 'basic') return { type, username: name, secretId: await secret('password', auth.value) };
  if (type !== 'oauth') return { type, name, secretId: await secret('key') };
  const scopes = auth.scopes.match(/[^\s,]+/g);
  return {
    type,
    ...(name && { clientId: name }),
    ...((auth.secretId || auth.value) && { clientSecretId: await secret('client secret') }),
    ...(scopes && { scopes }),
    ...(auth.authorizationUrl && { authorizationUrl: auth.authorizationUrl }),
    ...(auth.tokenUrl && { tokenUrl: auth.tokenUrl }),
  };
}

type Remote = Pick<ApiConfig, 'name' | 'auth' | 'headers' | 'allowPrivateNetwork'>;

async function remoteFields(
  { name, auth, headers, allowPrivateNetwork }: Reach,
  keep: Keep,
): Promise<Remote> {
  return {
    name,
    allowPrivateNetwork,
    auth: await settleAuth(auth, keep),
    headers: Object.fromEntries(await settle(headers, keep)),
  };
}

export async function apiFields(reach: Reach, keep: Keep): Promise<Remote & { baseUrl: string }> {
  return { ...(await remoteFields(reach, keep)), baseUrl: reach.url };
}

export async function serverFields(
  reach: Reach,
  keep: Keep,
): Promise<Partial<ToolServerConfig> & Pick<ToolServerConfig, 'name' | 'transport'>> {
  if (reach.transport !== 'stdio') {
    const { auth, ...remote } = await remoteFields(reach, keep);
    // The form offers a tool server only the kinds of auth that it takes.
    return {
      ...remote,
      auth: auth as ToolServerConfig['auth'],
      url: reach.url,
      transport: reach.transport === 'sse' ? 'sse' : 'http',
    };
  }
  return {
    name: reach.name,
    transport: 'stdio',
    command: reach.command.trim(),
    cwd: reach.cwd.trim() || null,
    args: (await settle(reach.args, keep)).map(([, value]) => value),
    env: Object.fromEntries(await settle(reach.env, keep)),
  };
}
