const schemes = new Map([
  ['PROXY', 'http'],
  ['HTTPS', 'https'],
  ['SOCKS5', 'socks5'],
]);

/** The first choice in Chromium's answer, such as `PROXY cache:3128;DIRECT`, as a URL. Null is no proxy. */
export function firstProxy(choices: string): string | null {
  const [kind = '', address] = choices.trim().split(/[\s;]+/);
  const scheme = schemes.get(kind);
  return scheme ? `${scheme}://${address}` : null;
}
