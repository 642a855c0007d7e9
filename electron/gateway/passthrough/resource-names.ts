import { APP_SCHEME } from '../../../shared/mcp-apps.ts';
import type { Offerings } from '../../sources/types.ts';
import { stemOf } from '../catalogue/masked-listing.ts';

const OWN_SCHEME = 'nova://';
const QUALIFIED = /^(?:nova:\/\/source|(ui:\/\/)nova)\/([\w-]+)\/(.*)$/s;

/** Prefixes a resource's URI or template with the server that it belongs to. Hosts know an app by its scheme. */
export function qualify(sourceName: string, uri: string): string {
  if (uri.startsWith(APP_SCHEME)) return `${APP_SCHEME}nova/${sourceName}/${uri.slice(APP_SCHEME.length)}`;
  return `nova://source/${sourceName}/${uri}`;
}

export function unqualify(uri: string): { sourceName: string; uri: string } | undefined {
  const [, scheme = '', sourceName, rest] = QUALIFIED.exec(uri) ?? [];
  return sourceName === undefined || rest === undefined ? undefined : { sourceName, uri: scheme + rest };
}

/** A server need not list its apps' pages, so there is no telling whether another has one at the same URI. */
function isAlwaysQualified(uri: string): boolean {
  return uri.startsWith(OWN_SCHEME) || uri.startsWith(APP_SCHEME);
}

export type Offered = Pick<Offerings, 'resources' | 'resourceTemplates'>;

/** Works out which server each URI belongs to. A URI gets its server as a prefix only if it could be ambiguous. */
export class ResourceNames {
  readonly #listers = new Map<string, Set<string>>();
  /** For each server that has been asked about, the URIs that others list. */
  readonly #listedByOthers = new Map<string, string[]>();
  readonly #stems: { stem: string; sourceName: string }[] = [];

  constructor(servers: Iterable<readonly [sourceName: string, offered: Offered]>) {
    for (const [sourceName, { resources, resourceTemplates }] of servers) {
      for (const { uri } of resources) {
        this.#listers.set(uri, (this.#listers.get(uri) ?? new Set<string>()).add(sourceName));
      }
      for (const { uriTemplate } of resourceTemplates) {
        this.#stems.push({ stem: stemOf(uriTemplate), sourceName });
      }
    }
  }

  /** The servers that list the URI or, if none does, those with a template that could produce it. */
  claimants(uri: string): string[] {
    if (uri.startsWith(OWN_SCHEME)) return [];
    const listers = this.#listers.get(uri);
    if (listers) return [...listers];
    const fitting = this.#stems.filter(({ stem }) => uri.startsWith(stem));
    return [...new Set(fitting.map(({ sourceName }) => sourceName))];
  }

  resourceName(sourceName: string, uri: string): string {
    const contested = isAlwaysQualified(uri) || this.claimants(uri).some((name) => name !== sourceName);
    return contested ? qualify(sourceName, uri) : uri;
  }

  templateName(sourceName: string, template: string): string {
    return this.#isContested(sourceName, stemOf(template)) ? qualify(sourceName, template) : template;
  }

  #isContested(sourceName: string, stem: string): boolean {
    const overlaps = (other: string): boolean => other.startsWith(stem) || stem.startsWith(other);
    if (overlaps(OWN_SCHEME) || isAlwaysQualified(stem)) return true;
    if (this.#stems.some((other) => other.sourceName !== sourceName && overlaps(other.stem))) return true;
    return this.#urisOfOthers(sourceName).some((uri) => uri.startsWith(stem));
  }

  #urisOfOthers(sourceName: string): string[] {
    const uris =
      this.#listedByOthers.get(sourceName) ??
      [...this.#listers]
        .filter(([, listers]) => listers.size > 1 || !listers.has(sourceName))
        .map(([uri]) => uri);
    this.#listedByOthers.set(sourceName, uris);
    return uris;
  }
}
