import type { Offerings } from '../../sources/types.ts';

const OWN_SCHEME = 'nova://';
const QUALIFIED = /^nova:\/\/source\/([\w-]+)\/(.*)$/s;

/** Prefixes a resource's URI or template with the server that it belongs to. */
export function qualify(sourceName: string, uri: string): string {
  return `nova://source/${sourceName}/${uri}`;
}

export function unqualify(uri: string): { sourceName: string; uri: string } | undefined {
  const [, sourceName, original] = QUALIFIED.exec(uri) ?? [];
  return sourceName === undefined || original === undefined ? undefined : { sourceName, uri: original };
}

/** The text before a template's first variable. Only this is compared, so a server's pattern is never run. */
function stemOf(template: string): string {
  return template.split('{', 1)[0] ?? '';
}

export type Offered = Pick<Offerings, 'resources' | 'resourceTemplates'>;

/** Works out which server each URI belongs to. A URI gets its server as a prefix only if it is ambiguous. */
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
    const contested = uri.startsWith(OWN_SCHEME) || this.claimants(uri).some((name) => name !== sourceName);
    return contested ? qualify(sourceName, uri) : uri;
  }

  templateName(sourceName: string, template: string): string {
    return this.#isContested(sourceName, stemOf(template)) ? qualify(sourceName, template) : template;
  }

  #isContested(sourceName: string, stem: string): boolean {
    const overlaps = (other: string): boolean => other.startsWith(stem) || stem.startsWith(other);
    if (overlaps(OWN_SCHEME)) return true;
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
