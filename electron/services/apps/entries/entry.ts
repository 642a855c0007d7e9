import type { App, AppAsk } from '../../../../shared/contract/apps.ts';
import type { ToolServerRegistration } from '../../../../shared/contract/tool-servers.ts';

/** An app as its category's file gives it. The directory fills in the rest. */
export interface AppEntry
  extends
    Pick<App, 'id' | 'name' | 'description' | 'confirmed'>,
    Partial<Pick<App, 'asks' | 'needs' | 'run'>> {
  /** Other names for the app and what people want from it, the most telling first, separated by commas. */
  keywords: string;
  server: Omit<App['server'], 'name' | 'displayName'>;
  /** What the person must do. The maker's own labels go in curly quotes; the rest is free of jargon. */
  steps: string[];
  /** Where the key or the client is made. */
  page?: string;
}

type OAuthSettings = Omit<Extract<ToolServerRegistration['auth'], { type: 'oauth' }>, 'type'>;

/** The maker's hosted server, which the person signs in to through the browser. */
export function withSignIn(url: string, settings: OAuthSettings = {}): AppEntry['server'] {
  return { transport: 'http', url, auth: { type: 'oauth', ...settings } };
}

/** The maker's package. Give the version that was run, since corrections hold only for the tools that were seen. */
export function fromNpm(...packageAndArguments: string[]): AppEntry['server'] {
  return { transport: 'stdio', command: 'npx', args: ['-y', ...packageAndArguments] };
}

export const NEEDS_NODE = 'Node.js must be installed on this computer. It is free, from nodejs.org.';

/** Marks tools that only read and do not say so, which takes away their prompt. */
export function readOnly(tools: string): App['server']['overrides'] {
  return Object.fromEntries(tools.split(/\s+/).map((tool) => [tool, { readOnly: true }]));
}

/**
 * What the person registers for a client of their own. It is fixed, because makers compare it letter by letter,
 * and is on a port of its own, because another sign-in may be waiting on the usual one.
 */
export const REDIRECT = 'http://localhost:16683/callback';

export const CLIENT_ID: AppAsk = {
  name: 'clientId',
  place: 'clientId',
  label: 'Client ID',
  hint: 'It names the app that you made for Nova.',
  secret: false,
};

export const CLIENT_SECRET: AppAsk = {
  name: 'clientSecret',
  place: 'clientSecret',
  label: 'Client secret',
  hint: 'It is like a password. Nova keeps it encrypted, and never shows it to an assistant.',
  secret: true,
};

export const TOKEN: AppAsk = { ...CLIENT_SECRET, name: 'token', place: 'bearer', label: 'Token' };

export const COPY_CLIENT = 'Copy the “Client ID” and the “Client secret” into the boxes below.';

export function signInTo(app: string): string {
  return `Nova opens your browser. Sign in to ${app} there, and allow access.`;
}
