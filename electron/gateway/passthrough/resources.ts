import type {
  CallToolResult,
  ContentBlock,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { NovaError } from '../../../shared/errors.ts';
import { MiB } from '../../../shared/limits.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { AssistantCaller } from '../gate/call.ts';
import type { Gateway } from '../gateway.ts';
import { offersOf, readableOffers, type Offer, type Target } from './offers.ts';
import { withoutSecrets } from './relay.ts';
import { qualify, ResourceNames, unqualify } from './resource-names.ts';
import { askUpstream, locateFor, presentBlock } from './upstream.ts';

const HELP_PREFIX = 'nova://help/';
const MARKDOWN = 'text/markdown';
/** How servers say that they have no such resource: before 2026-07-28, and since. */
const NOT_FOUND_CODES: unknown[] = [-32002, -32602];

function notFound(uri: string, detail?: object): NovaError {
  const message = 'There is no resource at that URI. List the resources and templates to see what there is.';
  return new NovaError('resource_not_found', message, { ...detail, uri });
}

/** The manual's pages, and the resources of the servers that a connection may read. */
export class Resources {
  readonly #gateway: Gateway;
  /** Which server gave a connection each link, since a server need not list what it links to. */
  readonly #links = new LRUCache<string, string>({
    maxSize: 2 * MiB,
    sizeCalculation: (id, key) => id.length + key.length,
  });
  readonly #names = new LRUCache<string, { offers: Offer[]; names: ResourceNames }>({ max: 16 });

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  list(connectionId: string): Resource[] {
    const offers = readableOffers(this.#gateway, connectionId);
    const names = this.#namesOf(offers);
    const pages = this.#gateway.help.list().map(({ key, title, summary }) => ({
      uri: HELP_PREFIX + key,
      name: key,
      title,
      description: summary,
      mimeType: MARKDOWN,
    }));
    const upstream = offers.flatMap(({ server, offerings }) =>
      offerings.resources.map((resource) => ({
        ...resource,
        uri: names.resourceName(server.name, resource.uri),
      })),
    );
    return [...pages, ...upstream];
  }

  templates(connectionId: string): ResourceTemplateType[] {
    const offers = readableOffers(this.#gateway, connectionId);
    const names = this.#namesOf(offers);
    return offers.flatMap(({ server, offerings }) =>
      offerings.resourceTemplates.map((template) => ({
        ...template,
        uriTemplate: names.templateName(server.name, template.uriTemplate),
      })),
    );
  }

  /** The upstream resource behind a URI or template; undefined for a page of the manual. */
  locate(connectionId: string, uri: string): Target | undefined {
    if (uri.startsWith(HELP_PREFIX)) return undefined;
    const offers = offersOf(this.#gateway, connectionId);
    const qualified = unqualify(uri);
    const owners = qualified ? [qualified.sourceName] : this.#ownersOf(connectionId, uri, offers);
    if (owners.length > 1) {
      const uris = owners.map((owner) => qualify(owner, uri));
      const message = `More than one server may have that resource. Ask for one of: ${uris.join(', ')}`;
      throw new NovaError('resource_not_found', message, { uri, did_you_mean: uris });
    }
    const offer = offers.find(({ server }) => server.name === owners[0]);
    if (!offer?.offerings.capabilities.resources) throw notFound(uri);
    return { ...offer, name: qualified?.uri ?? uri };
  }

  async read(caller: AssistantCaller, uri: string): Promise<ReadResourceResult> {
    const label = `resources/read ${uri}`;
    const target = await locateFor(this.#gateway, caller, label, () => this.locate(caller.connectionId, uri));
    if (target) return this.#readUpstream(caller, target, uri);
    return this.#gateway.gate.passThrough(caller, null, { label, anyHour: true }, () => this.#readPage(uri));
  }

  /** Makes each resource that a result names readable through Nova, from the server that named it. */
  adoptLinks(connectionId: string, source: SourceRecord, result: CallToolResult): CallToolResult {
    if (!result.content.some(({ type }) => type === 'resource_link' || type === 'resource')) return result;
    return { ...result, content: result.content.map(this.linkAdopter(connectionId, source)) };
  }

  linkAdopter(connectionId: string, source: SourceRecord): (block: ContentBlock) => ContentBlock {
    const names = this.#namesOf(readableOffers(this.#gateway, connectionId));
    const adopt = (uri: string): string => {
      const key = `${connectionId} ${uri}`;
      if ((this.#links.get(key) ?? source.id) !== source.id) return qualify(source.name, uri);
      const name = names.resourceName(source.name, uri);
      if (name === uri) this.#links.set(key, source.id);
      return name;
    };
    return (block) => {
      if (block.type === 'resource_link') return { ...block, uri: adopt(block.uri) };
      return block.type === 'resource'
        ? { ...block, resource: { ...block.resource, uri: adopt(block.resource.uri) } }
        : block;
    };
  }

  /** Kept until one of the servers or its listing changes, since a server may list thousands of resources. */
  #namesOf(offers: Offer[]): ResourceNames {
    const key = offers.map(({ server }) => `${server.id}/${server.name}`).join();
    const known = this.#names.get(key);
    if (known?.offers.every(({ offerings }, index) => offerings === offers[index]?.offerings))
      return known.names;
    const names = new ResourceNames(offers.map(({ server, offerings }) => [server.name, offerings]));
    this.#names.set(key, { offers, names });
    return names;
  }

  /** The names of the servers that a URI may belong to, by the best evidence there is. */
  #ownersOf(connectionId: string, uri: string, offers: Offer[]): string[] {
    if (uri.startsWith('nova://')) return [];
    const readable = readableOffers(this.#gateway, connectionId);
    const linker = this.#links.get(`${connectionId} ${uri}`);
    const withResources = readable.filter(({ offerings }) => offerings.capabilities.resources);
    const evidence = [
      () => this.#namesOf(readable).claimants(uri),
      () => offers.filter(({ server }) => server.id === linker).map(({ server }) => server.name),
      // Found where it may not be read, so that the refusal can name the permission.
      () => this.#namesOf(offers).claimants(uri).slice(0, 1),
      () => (withResources.length === 1 ? withResources.map(({ server }) => server.name) : []),
    ];
    for (const ask of evidence) {
      const owners = ask();
      if (owners.length > 0) return owners;
    }
    return [];
  }

  #readPage(uri: string): ReadResourceResult {
    const { help } = this.#gateway;
    const key = uri.slice(HELP_PREFIX.length);
    if (!help.list().some((page) => page.key === key)) throw notFound(uri);
    return { contents: [{ uri, mimeType: MARKDOWN, text: help.article(key).markdown }] };
  }

  async #readUpstream(caller: AssistantCaller, target: Target, uri: string): Promise<ReadResourceResult> {
    const gateway = this.#gateway;
    try {
      const { contents, ...rest } = await askUpstream(gateway, caller, target, 'resources/read', {
        uri: target.name,
      });
      const adopt = this.linkAdopter(caller.connectionId, target.server);
      const presented = contents.map((resource) => {
        const block = { type: 'resource', resource } as const;
        const named =
          resource.uri === target.name ? { ...block, resource: { ...resource, uri } } : adopt(block);
        return (presentBlock(gateway, target.server, named) as typeof block).resource;
      });
      return { ...withoutSecrets(gateway, target.server.workspaceId, rest), contents: presented };
    } catch (error) {
      const isMissing = error instanceof NovaError && NOT_FOUND_CODES.includes(error.detail.upstream_code);
      throw isMissing ? notFound(uri, error.detail) : error;
    }
  }
}
