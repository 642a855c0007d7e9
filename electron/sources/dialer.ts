import { isIP, type LookupFunction } from 'node:net';
import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { Agent, buildConnector, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import type { NovaError } from '../../shared/errors.ts';
import { SECOND } from '../../shared/limits.ts';
import {
  addressesOf,
  addressRefusal,
  isLoopback,
  urlRefusal,
  type Reach,
  type Resolver,
} from './address-guard.ts';
import { failure } from './failures.ts';

export interface DialerOptions {
  resolve: Resolver;
  ownPort: () => number;
  /** Where the proxy variables are read. */
  env: NodeJS.ProcessEnv;
}

const AGENT_OPTIONS = {
  // Callers keep their own deadlines, and event streams are quiet for hours.
  headersTimeout: 0,
  bodyTimeout: 0,
  // A write on a socket that the server is just closing cannot be retried, so idle ones go early.
  keepAliveTimeout: 3 * SECOND,
  keepAliveMaxTimeout: 30 * SECOND,
  allowH2: false,
};

function refused(url: URL, reason: string): NovaError {
  const message = `Nova's address guard refused ${url.host || url.protocol}: the URL ${reason}.`;
  return failure('upstream_unavailable', message, { may_have_run: false });
}

function lookupFrom(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, _options, answer) => process.nextTick(answer, null, all);
}

/** Keeps the sockets of one reach, and opens them only to addresses that it has just checked. */
export class Dialer {
  readonly #options: DialerOptions;
  readonly #reach: Reach;
  readonly #proxies: { httpProxy: string; httpsProxy: string; noProxy: string };
  readonly #direct: Agent;
  #proxied: EnvHttpProxyAgent | undefined;
  #trust: SecureContext | undefined;

  constructor(options: DialerOptions, reach: Reach) {
    const { env } = options;
    const withScheme = (proxy = ''): string => (!proxy || proxy.includes('://') ? proxy : `http://${proxy}`);
    this.#options = options;
    this.#reach = reach;
    this.#proxies = {
      httpProxy: withScheme(env.http_proxy ?? env.HTTP_PROXY),
      httpsProxy: withScheme(env.https_proxy ?? env.HTTPS_PROXY),
      noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    };
    this.#direct = new Agent({ ...AGENT_OPTIONS, connect: this.#connect });
  }

  /** Throws or rejects where the guard refuses. Without a proxy there is nothing to wait for. */
  routeTo(url: URL): Dispatcher | Promise<Dispatcher> {
    const reason = urlRefusal(url, this.#reach);
    if (reason) throw refused(url, reason);
    return this.#proxies.httpProxy || this.#proxies.httpsProxy ? this.#routeWithProxy(url) : this.#direct;
  }

  /** Lets running requests finish, and keeps no socket afterwards. */
  async drain(): Promise<void> {
    await Promise.allSettled([this.#direct.close(), this.#proxied?.close()]);
  }

  async destroy(): Promise<void> {
    await Promise.allSettled([this.#direct.destroy(), this.#proxied?.destroy()]);
  }

  async #routeWithProxy(url: URL): Promise<Dispatcher> {
    // On many company networks only the proxy can resolve outside names.
    const addresses = await addressesOf(url, this.#options.resolve).catch((error: unknown) => {
      if (url.protocol === 'https:') return [];
      throw error;
    });
    this.#admit(url, addresses);
    if (addresses.some(isLoopback)) return this.#direct;
    const tls = { secureContext: this.#trusted() };
    const options = { ...AGENT_OPTIONS, ...this.#proxies, requestTls: tls, proxyTls: tls };
    return (this.#proxied ??= new EnvHttpProxyAgent({ ...options, connect: this.#connect }));
  }

  readonly #connect: buildConnector.connector = (target, done) => {
    const url = new URL(`${target.protocol}//${target.host}`);
    addressesOf(url, this.#options.resolve)
      .then((addresses) => {
        this.#admit(url, addresses);
        buildConnector({
          lookup: lookupFrom(addresses),
          autoSelectFamily: true,
          allowH2: false,
          ...(url.protocol === 'https:' && { secureContext: this.#trusted() }),
        })(target, done);
      })
      .catch((error: Error) => done(error, null));
  };

  #admit(url: URL, addresses: string[]): void {
    const reason = addressRefusal(url, addresses, this.#reach, this.#options.ownPort());
    if (reason) throw refused(url, reason);
  }

  #trusted(): SecureContext {
    return (this.#trust ??= createSecureContext({
      ca: [...new Set([...getCACertificates('default'), ...getCACertificates('system')])],
    }));
  }
}
