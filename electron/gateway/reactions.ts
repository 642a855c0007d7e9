import type { ResourceName } from '../../shared/contract/routes.ts';
import { suspectDamage } from '../store/open-database.ts';
import type { RecordTable } from '../store/store.ts';
import type { Gateway } from './gateway.ts';

/** The resources that read differently once a table has changed. `settings` includes the overview. */
const readers: Record<RecordTable, ResourceName[]> = {
  workspaces: ['workspaces'],
  settings: ['settings'],
  connections: ['connections', 'rules', 'settings'],
  visits: ['connections', 'assistants'],
  sources: ['toolServers', 'apis', 'connections', 'rules', 'secrets', 'settings'],
  vault_keys: ['settings'],
  secrets: ['secrets', 'settings', 'toolServers', 'apis'],
  sign_ins: [],
  approvals: ['approvals', 'settings'],
  rules: ['rules'],
  webhooks: ['webhooks'],
  skills: ['skills', 'toolServers', 'apis'],
  prompts: ['prompts'],
  jobs: ['jobs'],
  assistant_links: ['assistants'],
  assistant_backups: [],
  oauth_clients: [],
};

const listedFrom: ReadonlySet<RecordTable> = new Set(['connections', 'sources', 'skills', 'prompts']);

/** What follows from a change, whoever made it, so that no service has to remember to say so. */
export function reactToChanges(gateway: Gateway): void {
  const { store, events, sessions, approvals, housekeeping, connections } = gateway;

  store.events.on('recordChanged', (table, { workspaceId }) => {
    if (table === 'connections' || table === 'settings') {
      sessions.endWhere((connectionId) => {
        const connection = store.connections.get(connectionId);
        return !connection || connections.isPaused(connection);
      });
    }
    if (listedFrom.has(table) && workspaceId) events.emit('listsChanged', workspaceId);
    for (const resource of readers[table]) events.emit('changed', resource);
  });

  store.events.on('problemChanged', () => {
    const { problem } = store.database;
    events.emit('changed', 'settings');
    if (!problem) return;
    gateway.log(problem.message);
    events.emit('notice', {
      title: 'Nova cannot save',
      body: problem.message,
      place: { screen: 'settings' },
    });
    if (problem.damaged) suspectDamage(gateway.dataDir).catch((error: unknown) => gateway.explain(error));
  });

  events.on('listsChanged', () => approvals.withdrawStale());
  events.on('approvalRequested', () => housekeeping.pruneApprovals());
  events.on('changed', (resource) => {
    if (resource === 'activity') housekeeping.pruneIfOverBudget();
  });
}
