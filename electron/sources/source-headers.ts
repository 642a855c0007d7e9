import type { Credentials, SourceRecord } from './types.ts';

/** A source's own headers and bearer secret, read afresh so that a rotation counts at once. Names are in lower case. */
export function sourceHeaders(source: SourceRecord, credentials: Credentials): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': 'Nova' };
  // Pasted secrets often end in a line break.
  for (const [name, value] of Object.entries(source.headers)) {
    headers[name.toLowerCase()] = credentials.reveal(value).trim();
  }
  if (source.auth.type === 'bearer') {
    headers.authorization = `Bearer ${credentials.reveal({ secretId: source.auth.secretId }).trim()}`;
  }
  return headers;
}
