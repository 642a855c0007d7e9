import { EventEmitter } from 'node:events';
import { routes, type OutputOf, type ResourceName, type RouteName } from '../../shared/contract/routes.ts';
import type { NovaEvents } from '../../shared/contract/events.ts';

/** The part of a running Nova that the desktop uses. */
export interface RunningNova {
  port: number;
  events: EventEmitter<NovaEvents>;
  asPerson<Name extends RouteName>(
    name: Name,
    input: unknown,
    workspaceId?: string | null,
  ): Promise<OutputOf<Name>>;
  wake(): void;
  close(): Promise<void>;
}

export interface StartOptions {
  port: number;
  restoreBackup?: string;
}

/** Nova as the tray and the windows see it: one object that outlasts a restart of the gateway. */
export class Core {
  readonly events = new EventEmitter<NovaEvents>();
  readonly #start: (options: StartOptions) => Promise<RunningNova>;
  #running: Promise<RunningNova>;

  constructor(first: RunningNova, start: (options: StartOptions) => Promise<RunningNova>) {
    this.#start = start;
    this.#running = Promise.resolve(this.#follow(first));
  }

  async asPerson<Name extends RouteName>(
    name: Name,
    input: unknown = {},
    workspaceId: string | null = null,
  ): Promise<OutputOf<Name>> {
    return (await this.#running).asPerson(name, input, workspaceId);
  }

  /** Requests wait for the restart. If the new options fail, Nova starts with the old ones and this rejects. */
  async restart(options: Partial<StartOptions>): Promise<void> {
    const previous = this.#running;
    const attempt = previous.then(async (running) => {
      await running.close();
      return this.#start({ port: running.port, ...options });
    });
    this.#running = attempt
      .catch(async () => this.#start({ port: (await previous).port }))
      .then((running) => this.#follow(running));
    await this.#running;
    this.announceEverything();
    await attempt;
  }

  async wake(): Promise<void> {
    (await this.#running).wake();
    this.announceEverything();
  }

  announceEverything(): void {
    for (const resource of Object.keys(routes)) this.events.emit('changed', resource as ResourceName);
  }

  async close(): Promise<void> {
    await (await this.#running).close();
  }

  #follow(running: RunningNova): RunningNova {
    running.events
      .on('changed', (resource) => this.events.emit('changed', resource))
      .on('approvalRequested', (id) => this.events.emit('approvalRequested', id))
      .on('consentRequested', (id) => this.events.emit('consentRequested', id))
      .on('notice', (notice) => this.events.emit('notice', notice));
    return running;
  }
}
