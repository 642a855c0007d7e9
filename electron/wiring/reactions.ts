import type { ResourceName } from '../../shared/contract/routes.ts';
import type { Approvals } from '../gateway/approvals/approvals.ts';
import type { Holds } from '../gateway/approvals/hold.ts';
import type { Catalogue } from '../gateway/catalogue/catalogue.ts';
import { noteAbsence } from '../gateway/connections/absence.ts';
import type { Connections } from '../gateway/connections/connections.ts';
import type { Sessions } from '../gateway/connections/sessions.ts';
import type { Housekeeping } from '../housekeeping/housekeeping.ts';
import type { Phones } from '../phones/phones.ts';
import type { Clock } from '../platform/clock.ts';
import type { Events } from '../platform/events.ts';
import type { RecordTable } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';

/** For each table, the API resources that go stale when it changes. `settings` includes the overview. */
const staleAfterChange: Record<RecordTable, ResourceName[]> = {
  workspaces: ['workspaces'],
  settings: ['settings'],
  connections: ['connections', 'rules', 'settings'],
  visits: ['connections', 'assistants'],
  sources: ['toolServers', 'apis', 'connections', 'rules', 'secrets', 'settings'],
  vault_keys: ['settings'],
  secrets: ['secrets', 'settings', 'toolServers', 'apis'],
  sign_ins: ['toolServers', 'apis', 'settings'],
  approvals: ['approvals', 'settings'],
  rules: ['rules', 'approvals'],
  plans: ['approvals'],
  phones: ['phones', 'secrets'],
  absences: ['settings'],
  webhooks: ['webhooks'],
  skills: ['skills', 'toolServers', 'apis'],
  prompts: ['prompts'],
  jobs: ['jobs'],
  assistant_links: ['assistants'],
  assistant_backups: [],
  oauth_clients: [],
};

/** The tables that an assistant's lists of tools, prompts and resources depend on. */
const listTables: ReadonlySet<RecordTable> = new Set(['connections', 'sources', 'skills', 'prompts']);

/** The tables that say whether a call needs approval. */
const policyTables: ReadonlySet<RecordTable> = new Set(['rules', 'sources', 'connections', 'settings']);

/** What decides which notifications a phone should have. */
const phoneResources: ReadonlySet<ResourceName> = new Set(['approvals', 'settings', 'phones', 'workspaces']);

interface Needs {
  store: Store;
  events: Events;
  catalogue: Catalogue;
  sessions: Sessions;
  connections: Connections;
  clock: Clock;
  approvals: Approvals;
  holds: Holds;
  phones: Phones;
  housekeeping: Housekeeping;
  log: (line: string) => void;
}

/** Drops what was learned from results once its workspace keeps that elsewhere, or once what it belongs to has gone. */
function forgetLearned(
  { remembered, workspaces, sources, approvals }: Store,
  table: RecordTable,
  id: string,
): void {
  // On the disk, SQLite's cascade does the second.
  if (table === 'sources' && !sources.get(id)) remembered.inMemory?.sightings.dropSource(id);
  if (table === 'approvals' && !approvals.get(id)) remembered.inMemory?.previews.delete(id);
  if (table !== 'workspaces') return;
  const former = workspaces.get(id)?.storeResults ? remembered.inMemory : remembered.onDisk;
  former?.database.tryWrite(() => {
    for (const source of sources.in(id)) former.sightings.dropSource(source.id);
    for (const approval of approvals.in(id)) former.previews.delete(approval.id);
  });
}

export function followAbsence({ store, clock, approvals }: Needs): void {
  noteAbsence(store, clock.now());
  approvals.followAbsence();
}

/** Reacts to each stored change in one place, so that services do not have to emit these events themselves. */
export function reactToChanges(needs: Needs): void {
  const { store, events, sessions, approvals, holds, phones, housekeeping, connections } = needs;

  store.events.on('recordChanged', (table, { id, workspaceId }) => {
    forgetLearned(store, table, id);
    if (table === 'connections' || table === 'settings') {
      sessions.endWhere((connectionId) => {
        const connection = store.connections.get(connectionId);
        return !connection || connections.isPaused(connection);
      });
    }
    if (table === 'settings') followAbsence(needs);
    if (table === 'secrets') {
      needs.catalogue.maskAnew();
      phones.tryNow();
    }
    if (policyTables.has(table)) holds.releaseAllowed();
    if (listTables.has(table) && workspaceId) events.emit('listsChanged', workspaceId);
    for (const resource of staleAfterChange[table]) events.emit('changed', resource);
  });

  store.events.on('problemChanged', () => {
    const { problem } = store.database;
    events.emit('changed', 'settings');
    if (!problem) return;
    needs.log(problem.message);
    events.emit('notice', {
      title: 'Nova cannot save',
      body: problem.message,
      place: { screen: 'settings' },
    });
  });

  events.on('listsChanged', () => {
    approvals.withdrawStale();
    holds.releaseAllowed();
  });
  events.on('approvalRequested', () => housekeeping.pruneApprovals());
  events.on('changed', (resource) => {
    if (resource === 'activity') housekeeping.pruneIfOverBudget();
    if (phoneResources.has(resource)) phones.update();
  });
}
