import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Every address of a host name. */
export type Resolver = (hostname: string) => Promise<string[]>;

export interface NetworkAccess {
  allowPrivateNetwork: boolean;
}

type Zone = 'public' | 'private' | 'loopback' | 'link-local' | 'reserved';

const ZONES = new Map<string, Zone>([
  ['unicast', 'public'],
  ['loopback', 'loopback'],
  ['private', 'private'],
  ['uniqueLocal', 'private'],
  ['carrierGradeNat', 'private'],
  ['linkLocal', 'link-local'],
]);

/** Ranges that differ from their usual class, first match first. */
const EXCEPTIONS = (
  [
    // Dialling the unspecified address reaches this computer.
    ['0.0.0.0/32', 'loopback'],
    ['::/128', 'loopback'],
    ['::1/128', 'loopback'],
    // Cloud metadata services outside the link-local ranges.
    ['100.100.100.200/32', 'reserved'],
    ['fd00:ec2::254/128', 'reserved'],
    // Some VPN clients answer every name from the benchmarking range.
    ['198.18.0.0/15', 'private'],
  ] as const
).map(([cidr, zone]) => ({ range: ipaddr.parseCIDR(cidr), zone }));

/** IPv6 ranges that carry an IPv4 address, with the byte at which it starts. */
const IPV4_EMBEDDINGS = (
  [
    ['::ffff:0:0/96', 12],
    ['::ffff:0:0:0/96', 12],
    ['::/96', 12],
    ['64:ff9b::/96', 12],
    ['2002::/16', 2],
  ] as const
).map(([cidr, offset]) => ({ range: ipaddr.parseCIDR(cidr), offset }));

function zoneOf(address: ipaddr.IPv4 | ipaddr.IPv6): Zone {
  const holds = ({ range }: { range: [ipaddr.IPv4 | ipaddr.IPv6, number] }): boolean =>
    range[0].kind() === address.kind() && address.match(range);
  const exception = EXCEPTIONS.find(holds);
  if (exception) return exception.zone;
  const offset = IPV4_EMBEDDINGS.find(holds)?.offset;
  if (offset === undefined) return ZONES.get(address.range()) ?? 'reserved';
  return zoneOf(ipaddr.fromByteArray(address.toByteArray().slice(offset, offset + 4)));
}

function zoneOfText(address: string): Zone {
  // ipaddr.js reads "::a.b.c.d" as a mapped address, which lands in the same zone.
  return ipaddr.isValid(address) ? zoneOf(ipaddr.parse(address)) : 'reserved';
}

export function isLoopback(address: string): boolean {
  return zoneOfText(address) === 'loopback';
}

/** The addresses of a URL whose host is an IP address or localhost. Undefined if it needs a DNS lookup. */
export function evidentAddresses(url: URL): string[] | undefined {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(host)) return [host];
  return /(^|\.)localhost\.?$/.test(host) ? ['127.0.0.1', '::1'] : undefined;
}

/** The addresses that Nova would dial for a URL. */
export async function addressesOf(url: URL, resolve: Resolver): Promise<string[]> {
  const found = evidentAddresses(url) ?? (await resolve(url.hostname));
  // Machines on a home network often announce a link-local IPv6 address beside their real one.
  const routable = found.filter((address) => !address.toLowerCase().startsWith('fe80:'));
  return routable.length > 0 ? routable : found;
}

/** Why a URL is refused whatever it resolves to, or null. */
export function urlRefusal(url: URL, { allowPrivateNetwork }: NetworkAccess): string | null {
  if (url.protocol !== 'https:' && url.protocol !== 'http:') return 'must start with https://';
  if (url.username || url.password) return 'must not hold a user name or password; keep those in a secret';
  if (url.protocol === 'http:' && !allowPrivateNetwork) {
    return 'must use HTTPS; plain HTTP is only for a private address, with allowPrivateNetwork';
  }
  return null;
}

/** Why a URL may not be dialled at these addresses, or null. One bad address refuses them all. */
export function addressRefusal(
  url: URL,
  addresses: string[],
  access: NetworkAccess,
  ownPort: number,
): string | null {
  const secure = url.protocol === 'https:';
  const port = Number(url.port || (secure ? 443 : 80));
  for (const address of addresses) {
    const zone = zoneOfText(address);
    if (zone === 'link-local' || zone === 'reserved') {
      return `leads to the ${zone} address ${address}, which is never allowed`;
    }
    if (zone === 'public') {
      if (!secure) return `leads to the public address ${address}, so it must use HTTPS`;
    } else if (port === ownPort) {
      return "leads to Nova's own port, which is never allowed";
    } else if (!access.allowPrivateNetwork) {
      return `leads to the ${zone} address ${address}, which needs allowPrivateNetwork`;
    }
  }
  return null;
}
