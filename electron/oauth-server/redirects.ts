const LOOPBACK_HOSTS = new Set(['127.0.0.1', '[::1]', 'localhost']);

/** Schemes that run code, read files or reach the network by themselves, instead of naming an app. */
const UNSAFE_SCHEME =
  /^(about|afp|blob|chrome(-.*)?|data|devtools|edge|file(system)?|ftps?|intent|jar|javascript|ldaps?|mailto|ms-.*|nfs|search(-ms)?|sftp|shell|smb|ssh|telnet|vbscript|view-source|wss?):$/;

/** HTTPS, plain HTTP on this computer, or an app's own scheme. */
export function isSafeRedirect(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || /[^\x21-\x7e]|#/.test(uri) || url.username || url.password) return false;
  return url.protocol === 'http:' ? isLoopback(url) : !UNSAFE_SCHEME.test(url.protocol);
}

/** Needs an exact match, except for a loopback port, since desktop apps use any free one (RFC 8252). */
export function redirectMatches(registered: string, asked: string): boolean {
  if (registered === asked) return true;
  const url = URL.parse(asked);
  return (
    url !== null && isSafeRedirect(asked) && isLoopback(url) && withoutPort(registered) === withoutPort(asked)
  );
}

function isLoopback(url: URL): boolean {
  return url.protocol === 'http:' && LOOPBACK_HOSTS.has(url.hostname);
}

function withoutPort(uri: string): string {
  return uri.replace(/^(http:\/\/[^/?]+):\d+(?=[/?]|$)/, '$1');
}
