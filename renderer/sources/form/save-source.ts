import type { ApiConfig } from '../../../shared/contract/apis.ts';
import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import type { ToolServerConfig } from '../../../shared/contract/tool-servers.ts';
import type { Call } from '../../data/actions.ts';
import { isRefusal } from '../../data/bridge.ts';
import type { AuthDraft, SourceForm, Setting } from './source-form.ts';

/** Stores a secret, and answers with its id. */
type StoreSecret = (label: string, value: string) => Promise<string>;

/** Runs `save`, which may store secrets. If it fails they are deleted, so that a retry leaves no unused ones. */
export async function withSecrets<Saved>(
  call: Call,
  sourceName: string,
  save: (storeSecret: StoreSecret) => Promise<Saved>,
): Promise<Saved> {
  const created: string[] = [];
  const storeSecret = async (label: string, value: string, attempt = 1): Promise<string> => {
    const name = `${sourceName} ${label}`.slice(0, 90) + (attempt > 1 ? ` ${attempt}` : '');
    try {
      const { id } = await call('secrets.create', { name, value });
      created.push(id);
      return id;
    } catch (error) {
      if (isRefusal(error, 'name_conflict')) return storeSecret(label, value, attempt + 1);
      throw error;
    }
  };
  try {
    return await save(storeSecret);
  } catch (error) {
    await Promise.allSettled(created.map((id) => call('secrets.delete', { id })));
    throw error;
  }
}

/** Stores the secrets one at a time, since the first may wait for the person to agree to a key file. */
async function valuesToSave(
  settings: Setting[],
  storeSecret: StoreSecret,
): Promise<[string, TextOrSecret][]> {
  const values: [string, TextOrSecret][] = [];
  for (const { name, value, credential, secretId, optional } of settings) {
    if (optional && !value) continue;
    const id =
      secretId ??
      (credential && value ? await storeSecret(name.replace(/^-+/, '') || 'argument', value) : undefined);
    values.push([name.trim(), id ? { secretId: id } : value]);
  }
  return values;
}

async function authToSave(auth: AuthDraft, storeSecret: StoreSecret): Promise<ApiConfig['auth']> {
  const { type } = auth;
  const name = auth.name.trim();
  const secret = async (label: string, value = auth.value.trim()): Promise<string> =>
    auth.secretId ?? storeSecret(label, value);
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
  { name, auth, headers, allowPrivateNetwork }: SourceForm,
  storeSecret: StoreSecret,
): Promise<Remote> {
  return {
    name,
    allowPrivateNetwork,
    auth: await authToSave(auth, storeSecret),
    headers: Object.fromEntries(await valuesToSave(headers, storeSecret)),
  };
}

export async function apiFields(
  form: SourceForm,
  storeSecret: StoreSecret,
): Promise<Remote & { baseUrl: string }> {
  return { ...(await remoteFields(form, storeSecret)), baseUrl: form.url };
}

export async function serverFields(
  form: SourceForm,
  storeSecret: StoreSecret,
): Promise<Partial<ToolServerConfig> & Pick<ToolServerConfig, 'name' | 'transport'>> {
  if (form.transport !== 'stdio') {
    const { auth, ...remote } = await remoteFields(form, storeSecret);
    // The form offers a tool server only the kinds of auth that it takes.
    return {
      ...remote,
      auth: auth as ToolServerConfig['auth'],
      url: form.url,
      transport: form.transport === 'sse' ? 'sse' : 'http',
    };
  }
  return {
    name: form.name,
    transport: 'stdio',
    command: form.command.trim(),
    cwd: form.cwd.trim() || null,
    args: (await valuesToSave(form.args, storeSecret)).map(([, value]) => value),
    env: Object.fromEntries(await valuesToSave(form.env, storeSecret)),
  };
}
