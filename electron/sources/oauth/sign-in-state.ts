import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { kindOf } from '../kinds/kinds.ts';
import type { SourceRecord } from '../types.ts';

/** Who issues a source's tokens. */
export interface Authority {
  url: string;
  metadata?: AuthorizationServerMetadata;
  /** The audience to ask for. */
  resource?: string;
}

/** What is kept, encrypted, between runs. */
export type SignInState = {
  /** The settings at the time of the sign-in. If they change it is void, so that no token goes to a new URL. */
  binding: string;
  authority: Authority;
  /** Absent for the person's own client, whose secret is read afresh each time. */
  registered?: OAuthClientInformationMixed;
  scope?: string;
  /** Absent once the authority has ended the sign-in. */
  tokens?: OAuthTokens;
  /** When to renew the access token, a little before it lapses. */
  renewAt?: number;
  expiresAt?: number;
};

export interface OAuthSettings {
  clientId?: string;
  clientSecretId?: string;
  scopes?: string[];
  authorizationUrl?: string;
  tokenUrl?: string;
}

export function settingsOf({ auth }: SourceRecord): OAuthSettings {
  return auth.type === 'oauth' ? auth : {};
}

export function addressOf(source: SourceRecord): string {
  return kindOf(source).address(source);
}

export function bindingOf(source: SourceRecord): string {
  const { clientId, clientSecretId, scopes, authorizationUrl, tokenUrl } = settingsOf(source);
  return JSON.stringify([addressOf(source), clientId, clientSecretId, scopes, authorizationUrl, tokenUrl]);
}
