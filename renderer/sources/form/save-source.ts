import type { ApiConfig } from '../../../shared/contract/apis.ts';
import type { OAuthAuth } from '../../../shared/contract/oauth-settings.ts';
import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import type { ToolServerConfig } from '../../../shared/contract/tool-servers.ts';
import type { Call } from '../../data/actions.ts';
import type { Source } from '../../data/lists.ts';
import { warnOfLosses } from './losses.ts';
import { editedOwner, withSecrets, type StoreSecret } from './saving-secrets.ts';
import { fullValue, nameIn, secrecyOf, type Setting } from './setting.ts';
import { formOfSource, type AuthDraft, type SourceForm } from './source-form.ts';

/** Stores the secrets one at a time, since the first may wait for the person to agree to a key file. */
async function valuesToSave(
  settings: Setting[],
  storeSecret: StoreSecret,
  command?: string,
): Promise<[string, TextOrSecret][]> {
  const secrecy = secrecyOf(settings, command);
  const values: [string, TextOrSecret][] = [];
  for (const [at, setting] of settings.entries()) {
    const { name, secretId, replaces, optional } = setting;
    const value = fullValue(setting);
    if (optional && !value) continue;
    const label = (name.trim() || nameIn(setting.label ?? '')).replace(/^-+/, '') || 'argument';
    const id =
      secretId ?? (secrecy[at]?.secret && value ? await storeSecret(label, value, replaces) : undefined);
    values.push([name.trim(), id ? { secretId: id } : value]);
  }
  return values;
}

function unusualSettings(auth: AuthDraft): Omit<OAuthAuth, 'type'> {
  const { clientSecretIn, assumePkce, omitResource } = auth;
  const [redirectUri, issuer] = [auth.redirectUri.trim(), auth.issuer.trim()];
  const params = (auth.authorizationParams.match(/\S.*/g) ?? []).map((line) => {
    const [name = '', ...value] = line.split('=');
    return [name.trim(), value.join('=').trim()] as const;
  });
  return {
    ...(redirectUri && { redirectUri }),
    ...(issuer && { issuer }),
    ...(params.length > 0 && { authorizationParams: Object.fromEntries(params) }),
    ...(clientSecretIn && { clientSecretIn }),
    ...(assumePkce !== undefined && { assumePkce }),
    ...(omitResource !== undefined && { omitResource }),
  };
}

async function authToSave(auth: AuthDraft, storeSecret: StoreSecret): Promise<ApiConfig['auth']> {
  const { type } = auth;
  const name = auth.name.trim();
  const secret = async (label: string, value = auth.value.trim()): Promise<string> =>
    auth.secretId ?? storeSecret(label, value, auth.replaces);
  if (type === 'none') return { type };
  if (type === 'bearer') return { type, secretId: await secret('token') };
  if (type === 'basic') return { type, username: name, secretId: await secret('password', auth.value) };
  if (type !== 'oauth') return { type, name, secretId: await secret('key') };
  const scopes =
    auth.savedScopes?.join(' ') === auth.scopes ? auth.savedScopes : auth.scopes.match(/[^\s,]+/g);
  return {
    type,
    ...(name && { clientId: name }),
    ...((auth.secretId || auth.value) && { clientSecretId: await secret('client secret') }),
    ...(scopes && { scopes }),
    ...(auth.authorizationUrl && { authorizationUrl: auth.authorizationUrl }),
    ...(auth.tokenUrl && { tokenUrl: auth.tokenUrl }),
    ...unusualSettings(auth),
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
    args: (await valuesToSave(form.args, storeSecret, form.command)).map(([, value]) => value),
    env: Object.fromEntries(await valuesToSave(form.env, storeSecret)),
  };
}

/** Saves the form of a stored source, in one step with its `otherChanges`. */
export function saveSource(
  call: Call,
  source: Source,
  form: SourceForm,
  otherChanges: object = {},
): Promise<void> {
  const common = { id: source.id, ...otherChanges };
  return withSecrets(call, editedOwner(call, formOfSource(source), form), async (storeSecret) => {
    if (source.object === 'api') {
      const fields = await apiFields(form, storeSecret);
      await warnOfLosses(source, fields);
      await call('apis.update', { ...common, ...fields });
    } else {
      const fields = await serverFields(form, storeSecret);
      await warnOfLosses(source, fields);
      await call('toolServers.update', { ...common, ...fields });
    }
  });
}
