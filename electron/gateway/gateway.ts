import { EventEmitter } from 'node:events';
import { NovaError } from '../../shared/errors.ts';
import type { NovaEvents } from '../../shared/events.ts';
import { SECOND } from '../../shared/limits.ts';
import type { Environment } from '../../shared/locations.ts';
import type { Background } from '../platform/background.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { Store } from '../store/store.ts';
import { ActivityLog } from './activity/activity-log.ts';
import { Approvals } from './approvals/approvals.ts';
import { Catalogue } from './catalogue/catalogue.ts';
import { Finder } from './catalogue/finder.ts';
import { Names } from './catalogue/names.ts';
import { Connections } from './connections.ts';
import { Credits } from './gate/credits.ts';
import { Gate } from './gate/gate.ts';
import { Sessions } from './gate/sessions.ts';
import { Help } from './help.ts';
import { Housekeeping } from './housekeeping.ts';
import { Jobs } from './jobs.ts';
import { Resources } from './passthrough/resources.ts';
import { reactToChanges } from './reactions.ts';
import { Results } from './results/results.ts';
import { Consents } from './sign-in/consents.ts';
import { builtIns, Tools } from './tools/tools.ts';
import { Upstreams } from './upstreams.ts';
import type { Vault } from './vault/vault.ts';
import { Webhooks } from './webhooks.ts';

/** Servers are connected to a moment after the start, so that the first calls do not queue behind them. */
const RESUME_AFTER_MS = 2 * SECOND;

export interface Foundations {
  dataDir: string;
  docsDir: URL;
  /** Nova's own address. */
  url: string;
  clock: Clock;
  store: Store;
  vault: Vault;
  outbound: Outbound;
  background: Background;
  openBrowser: (url: string) => Promise<void>;
  /** The environment from which local servers get theirs. */
  env: Environment;
  log: (line: string) => void;
}

/** Every part of the running gateway. Each part names the others that it needs. */
export class Gateway {
  readonly events = new EventEmitter<NovaEvents>();
  readonly dataDir: string;
  readonly url: string;
  readonly clock: Clock;
  readonly store: Store;
  readonly vault: Vault;
  readonly outbound: Outbound;
  readonly background: Background;
  readonly log: (line: string) => void;
  readonly help: Help;
  readonly results: Results;
  readonly sessions: Sessions;
  readonly credits: Credits;
  readonly connections: Connections;
  readonly catalogue: Catalogue;
  readonly names: Names;
  readonly finder: Finder;
  readonly upstreams: Upstreams;
  readonly resources: Resources;
  readonly webhooks: Webhooks;
  readonly approvals: Approvals;
  readonly activity: ActivityLog;
  readonly jobs: Jobs;
  readonly gate: Gate;
  readonly tools: Tools;
  readonly consents: Consents;
  readonly housekeeping: Housekeeping;
  readonly #cancelResume: CancelTimer;

  constructor(foundations: Foundations) {
    this.dataDir = foundations.dataDir;
    this.url = foundations.url;
    this.clock = foundations.clock;
    this.store = foundations.store;
    this.vault = foundations.vault;
    this.outbound = foundations.outbound;
    this.background = foundations.background;
    this.log = foundations.log;
    this.help = new Help(foundations.docsDir);
    this.results = new Results(this);
    this.sessions = new Sessions(this.clock);
    this.credits = new Credits(this);
    this.connections = new Connections(this);
    this.catalogue = new Catalogue(this);
    this.names = new Names(this, builtIns.keys());
    this.finder = new Finder(this);
    this.upstreams = new Upstreams(this, foundations);
    this.resources = new Resources(this);
    this.webhooks = new Webhooks(this);
    this.approvals = new Approvals(this);
    this.activity = new ActivityLog(this);
    this.jobs = new Jobs(this);
    this.gate = new Gate(this);
    this.tools = new Tools(this);
    this.consents = new Consents(this);
    this.housekeeping = new Housekeeping(this);

    reactToChanges(this);
    this.approvals.settle();
    this.housekeeping.schedule();
    this.#cancelResume = this.clock.after(RESUME_AFTER_MS, () => this.upstreams.resume());
  }

  /** Any failure as one that is safe to show. What Nova did not expect goes to its log, not to the caller. */
  explain(failure: unknown): NovaError {
    const error = this.store.database.explain(failure);
    if (error instanceof NovaError) return error;
    const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
    this.log(this.store.workspaces.all().reduce((text, { id }) => this.vault.mask(id, text), trace));
    return new NovaError('internal_error', 'Nova failed unexpectedly. Its error output has the details.');
  }

  /** Asks again for keys that the keychain has withheld. */
  async unlockSecrets(): Promise<void> {
    if (await this.vault.unlock()) this.secretsOpened();
  }

  secretsOpened(): void {
    this.upstreams.pool.retryNow();
    for (const resource of ['secrets', 'settings', 'toolServers', 'apis'] as const)
      this.events.emit('changed', resource);
  }

  /** After sleep or a change of network: timers have stood still, and sockets may be dead. */
  wake(): void {
    this.outbound.networkChanged();
    this.upstreams.pool.retryNow();
    this.approvals.settle();
    this.housekeeping.schedule();
    this.unlockSecrets().catch((error: unknown) => this.explain(error));
    for (const resource of ['connections', 'settings'] as const) this.events.emit('changed', resource);
  }

  /** Stops recording first, so that a call cut off by the shutdown reads as interrupted. */
  stopRecording(): void {
    this.#cancelResume();
    this.housekeeping.close();
    this.approvals.close();
    this.jobs.close();
    this.activity.close();
  }

  async close(): Promise<void> {
    await Promise.all([this.upstreams.close(), this.finder.close()]);
  }
}
