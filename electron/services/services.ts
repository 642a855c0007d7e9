import type { ResourceName } from '../../shared/contract/routes.ts';
import type { AssistantHost } from '../assistants/host.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Apis } from './apis.ts';
import type { assistantService } from './assistants.ts';
import type { Service } from './service.ts';

export interface ServiceOptions {
  host: AssistantHost;
  registryUrl?: string | undefined;
}

type ServiceOf = Omit<{ [Resource in ResourceName]: Service<Resource> }, 'assistants'> & {
  assistants: ReturnType<typeof assistantService>;
};
type Loaders = { [Resource in ResourceName]: () => Promise<ServiceOf[Resource]> };

/** One service for each resource, loaded when it is first needed: most runs need few of them. */
export class Services {
  readonly #gateway: Gateway;
  readonly #loaders: Loaders;
  readonly #loaded: { [Resource in ResourceName]?: Promise<ServiceOf[Resource]> } = {};
  #loadedApis: Promise<Apis> | undefined;

  constructor(gateway: Gateway, { host, registryUrl }: ServiceOptions) {
    this.#gateway = gateway;
    this.#loaders = {
      activity: async () => (await import('./activity.ts')).activityService(gateway),
      approvals: async () => (await import('./approvals.ts')).approvalsService(gateway),
      connections: async () => (await import('./connections.ts')).connectionsService(gateway),
      consents: async () => (await import('./consents.ts')).consentsService(gateway),
      jobs: async () => (await import('./operations.ts')).jobsService(gateway),
      operations: async () => (await import('./operations.ts')).operationsService(gateway),
      prompts: async () => (await import('./prompts.ts')).promptsService(gateway),
      registry: async () => (await import('./registry.ts')).registryService(gateway, registryUrl),
      rules: async () => (await import('./rules.ts')).rulesService(gateway),
      secrets: async () => (await import('./secrets.ts')).secretsService(gateway),
      settings: async () => (await import('./settings.ts')).settingsService(gateway),
      skills: async () => (await import('./skills.ts')).skillsService(gateway),
      toolServers: async () => (await import('./tool-servers.ts')).toolServersService(gateway),
      webhooks: async () => (await import('./webhooks.ts')).webhooksService(gateway),
      apis: async () => (await this.#apis()).service(),
      workspaces: async () =>
        (await import('./workspaces.ts')).workspacesService(gateway, async ({ kind, id }, actor) =>
          (await this.get(kind === 'api' ? 'apis' : 'toolServers')).delete({ id }, actor),
        ),
      assistants: async () => {
        const [connections, toolServers, secrets] = await Promise.all([
          this.get('connections'),
          this.get('toolServers'),
          this.get('secrets'),
        ]);
        return (await import('./assistants.ts')).assistantService(
          gateway,
          { connections, toolServers, secrets },
          host,
        );
      },
    };
  }

  get<Resource extends ResourceName>(resource: Resource): Promise<ServiceOf[Resource]> {
    const service = this.#loaded[resource] ?? this.#loaders[resource]();
    Object.assign(this.#loaded, { [resource]: service });
    return service;
  }

  /** Takes up what the last run left: unread documents, the sample, and configs that name an old port. */
  async resume(): Promise<void> {
    const { store } = this.#gateway;
    if (store.sources.all().some(({ kind }) => kind === 'api')) await (await this.#apis()).resume();
    if (store.records('assistant_links').all().length > 0) await (await this.get('assistants')).followMove();
  }

  async close(): Promise<void> {
    await (await this.#loadedApis)?.close();
  }

  #apis(): Promise<Apis> {
    return (this.#loadedApis ??= import('./apis.ts').then(({ Apis }) => new Apis(this.#gateway)));
  }
}
