import type { ApiConfig } from '../../../shared/contract/apis.ts';
import type { OAuthAuth } from '../../../shared/contract/oauth-settings.ts';
import type { TextOrSecret } from '../../../shared/contract/sources.ts';
import type { ToolServerConfig } from '../../../shared/contract/tool-servers.ts';
import type { Source } from '../../data/lists.ts';
import type { Setting } from './setting.ts';

export interface AuthDraft {
  type: ApiConfig['auth']['type'];
  /** The user name, header, query parameter or client id. */
  name: string;
  value: string;
  secretId?: string;
  /** The stored secret that a new `value` takes the place of. */
  replaces?: string;
  scopes: string;
  /** Kept exactly while `scopes` is not edited, since one scope may hold a comma. */
  savedScopes?: string[] | undefined;
  authorizationUrl: string;
  tokenUrl: string;
  redirectUri: string;
  issuer: string;
  /** One `name=value` on each line. */
  authorizationParams: string;
  clientSecretIn?: OAuthAuth['clientSecretIn'];
  assumePkce?: boolean | undefined;
  omitResource?: boolean | undefined;
}

/** The form's values: a source's name, its address or command, and its credentials. */
export interface SourceForm {
  name: string;
  transport: ToolServerConfig['transport'] | 'api';
  url: string;
  /** What the instructions say belongs in the URL's blanks. */
  urlNote?: string | undefined;
  command: string;
  cwd: string;
  args: Setting[];
  env: Setting[];
  headers: Setting[];
  auth: AuthDraft;
  allowPrivateNetwork: boolean;
}

export const noAuth: AuthDraft = {
  type: 'none',
  name: '',
  value: '',
  scopes: '',
  authorizationUrl: '',
  tokenUrl: '',
  redirectUri: '',
  issuer: '',
  authorizationParams: '',
};
export const blankForm: SourceForm = {
  name: '',
  transport: 'http',
  url: '',
  command: '',
  cwd: '',
  args: [],
  env: [],
  headers: [],
  auth: noAuth,
  allowPrivateNetwork: false,
};

function settingOf([name, stored]: [string, TextOrSecret]): Setting {
  return typeof stored === 'string'
    ? { name, value: stored, saved: stored }
    : { name, value: '', credential: true, ...stored, replaces: stored.secretId };
}

function authOf(auth: ApiConfig['auth']): AuthDraft {
  if (auth.type === 'basic')
    return { ...noAuth, type: 'basic', name: auth.username, secretId: auth.secretId };
  if (auth.type !== 'oauth') return { ...noAuth, ...auth };
  const { clientId = '', clientSecretId, scopes, authorizationParams = {}, ...rest } = auth;
  const lines = Object.entries(authorizationParams).map(([name, value]) => `${name}=${value}`);
  return {
    ...noAuth,
    ...rest,
    name: clientId,
    secretId: clientSecretId,
    scopes: scopes?.join(' ') ?? '',
    savedScopes: scopes,
    authorizationParams: lines.join('\n'),
  };
}

export function formOfSource(source: Source): SourceForm {
  const { name, allowPrivateNetwork } = source;
  const auth = authOf(source.auth);
  const common = {
    ...blankForm,
    name,
    allowPrivateNetwork,
    auth: { ...auth, replaces: auth.secretId },
    headers: Object.entries(source.headers).map(settingOf),
  };
  if (source.object === 'api') return { ...common, transport: 'api', url: source.baseUrl };
  return {
    ...common,
    transport: source.transport,
    url: source.url ?? '',
    command: source.command ?? '',
    cwd: source.cwd ?? '',
    args: source.args.map((arg) => settingOf(['', arg])),
    env: Object.entries(source.env).map(settingOf),
  };
}
