import { useState, type ReactNode } from 'react';
import { CALLBACK_PORT } from '../../../shared/locations.ts';
import { useList } from '../../data/queries.ts';
import { Select, TextField, type Options } from '../../ui/fields.tsx';
import { noAuth, type AuthDraft } from './source-form.ts';
import { StoredSecret } from './stored-secret.tsx';

const serverKinds: Options<AuthDraft['type']> = [
  ['none', 'None'],
  ['oauth', 'Sign in with the browser'],
  ['bearer', 'Token'],
];
const apiKinds: Options<AuthDraft['type']> = [
  ...serverKinds,
  ['header', 'Key in a header'],
  ['query', 'Key in the address'],
  ['basic', 'User name and password'],
];

export function problemWithKey(typed: string): string | undefined {
  return typed && !typed.trim() ? 'This holds only spaces.' : undefined;
}

export const AUTH_LABELS = {
  bearer: { name: null, secret: 'Token' },
  header: { name: 'Header name', secret: 'Key' },
  query: { name: 'Parameter name', secret: 'Key' },
  basic: { name: 'User name', secret: 'Password' },
  oauth: { name: 'Client ID', secret: 'Client secret' },
};

/** The route's fields that an input fills, where their names are not its own. */
const FIELDS: Partial<Record<keyof AuthDraft, string>> = {
  name: 'auth.name auth.username auth.clientId',
  value: 'auth.secretId auth.clientSecretId',
};

interface AuthFieldsProps {
  forApi: boolean;
  value: AuthDraft;
  /** What the API's document says about each kind. */
  suggestions?: AuthDraft[];
  onChange: (auth: AuthDraft) => void;
}

export function AuthFields({ forApi, value: auth, suggestions = [], onChange }: AuthFieldsProps): ReactNode {
  const stored = useList('secrets.list') ?? [];
  // What was entered for the other kinds, so that a look at one of them loses nothing.
  const [setAside, putAside] = useState<AuthDraft[]>([]);
  const text = (
    key: 'name' | 'value' | 'scopes' | 'authorizationUrl' | 'tokenUrl' | 'redirectUri',
  ): { name: string; value: string; onChange: (value: string) => void } => ({
    name: FIELDS[key] ?? `auth.${key}`,
    value: auth[key],
    onChange: (value) => onChange({ ...auth, [key]: value }),
  });
  const isOAuth = auth.type === 'oauth';
  const words = auth.type === 'none' ? null : AUTH_LABELS[auth.type];
  const credentials = words && (
    <div className="columns">
      {words.name && <TextField label={words.name} required={!isOAuth} {...text('name')} />}
      {auth.secretId ? (
        <div className="field">
          <span className="label">{words.secret}</span>
          <StoredSecret id={auth.secretId} onReplace={() => onChange({ ...auth, secretId: undefined })} />
        </div>
      ) : (
        <TextField
          label={words.secret}
          type="password"
          hint="Stored encrypted. No assistant sees it."
          required={!isOAuth}
          autoFocus={auth.replaces !== undefined}
          problem={problemWithKey(auth.value)}
          {...text('value')}
        />
      )}
      {!auth.secretId && stored.length > 0 && (
        <Select
          label="Or a stored secret"
          value={auth.secretId}
          options={[[undefined, 'None'], ...stored.map(({ id, name }) => [id, name] as const)]}
          onChange={(secretId) => onChange({ ...auth, secretId })}
        />
      )}
    </div>
  );
  return (
    <>
      <Select
        label="Authentication"
        value={auth.type}
        options={forApi ? apiKinds : serverKinds}
        onChange={(type) => {
          putAside([auth, ...setAside.filter((each) => each.type !== auth.type)]);
          onChange([...setAside, ...suggestions].find((each) => each.type === type) ?? { ...noAuth, type });
        }}
      />
      {isOAuth ? (
        <details open={forApi}>
          <summary>Use my own OAuth client</summary>
          <div className="stack">
            {credentials}
            <TextField label="Scopes" hint="Separated by spaces." {...text('scopes')} />
            <TextField
              label="Redirect address"
              hint={`Only if your client is not registered with http://127.0.0.1:${CALLBACK_PORT}/callback.`}
              {...text('redirectUri')}
            />
            {forApi && (
              <div className="columns">
                <TextField label="Authorization URL" type="url" {...text('authorizationUrl')} />
                <TextField label="Token URL" type="url" {...text('tokenUrl')} />
              </div>
            )}
          </div>
        </details>
      ) : (
        credentials
      )}
    </>
  );
}
