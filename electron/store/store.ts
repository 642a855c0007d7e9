import { EventEmitter } from 'node:events';
import { settingsValues, type Settings } from '../../shared/contract/settings.ts';
import { ActivityTable } from './activity-table.ts';
import { ApprovalArgumentTable, CreditTable } from './call-tables.ts';
import { Database } from './database.ts';
import { openDatabase, type OpenOptions } from './open-database.ts';
import type { Recovery } from './recovery.ts';
import { OperationTable } from './operation-table.ts';
import type * as stored from './record-types.ts';
import { Records, type StoredRecord } from './records.ts';
import type { SourceRecord } from './source-records.ts';

export type RecordTable =
  | 'workspaces'
  | 'settings'
  | 'connections'
  | 'visits'
  | 'sources'
  | 'vault_keys'
  | 'secrets'
  | 'sign_ins'
  | 'approvals'
  | 'rules'
  | 'webhooks'
  | 'skills'
  | 'prompts'
  | 'jobs'
  | 'assistant_links'
  | 'assistant_backups'
  | 'oauth_clients';

interface StoreEvents {
  /** Sent once the change is committed. */
  recordChanged: [table: RecordTable, record: StoredRecord];
  problemChanged: [];
}

/** Everything that Nova keeps in `nova.db`. */
export class Store {
  readonly events = new EventEmitter<StoreEvents>();
  readonly database: Database;
  readonly recovery: Recovery | null;
  readonly close: () => void;

  readonly workspaces: Records<stored.WorkspaceRecord>;
  readonly connections: Records<stored.ConnectionRecord>;
  readonly visits: Records<stored.VisitRecord>;
  readonly sources: Records<SourceRecord>;
  readonly vaultKeys: Records<stored.VaultKeyRecord>;
  readonly secrets: Records<stored.SecretRecord>;
  readonly signIns: Records<stored.SealedRecord>;
  readonly approvals: Records<stored.ApprovalRecord>;
  readonly rules: Records<stored.RuleRecord>;
  readonly webhooks: Records<stored.WebhookRecord>;
  readonly skills: Records<stored.SkillRecord>;
  readonly prompts: Records<stored.PromptRecord>;
  readonly jobs: Records<stored.JobRecord>;
  readonly operations: OperationTable;
  readonly approvalArguments: ApprovalArgumentTable;
  readonly credits: CreditTable;
  readonly activity: ActivityTable;
  readonly settings: () => Settings;

  readonly #tables = new Map<RecordTable, Records<never>>();

  constructor(options: OpenOptions) {
    const opened = openDatabase(options);
    this.recovery = opened.recovery;
    this.close = () => opened.close();
    this.database = new Database(opened.sqlite, () => this.events.emit('problemChanged'));
    this.workspaces = this.records('workspaces');
    this.connections = this.records('connections');
    this.visits = this.records('visits');
    this.sources = this.records('sources');
    this.vaultKeys = this.records('vault_keys');
    this.secrets = this.records('secrets');
    this.signIns = this.records('sign_ins');
    this.approvals = this.records('approvals');
    this.rules = this.records('rules');
    this.webhooks = this.records('webhooks');
    this.skills = this.records('skills');
    this.prompts = this.records('prompts');
    this.jobs = this.records('jobs');
    this.operations = new OperationTable(this.database);
    this.approvalArguments = new ApprovalArgumentTable(this.database);
    this.credits = new CreditTable(this.database);
    this.activity = new ActivityTable(this.database);
    this.settings = this.records<stored.SettingsRecord>('settings').derive(([saved]) =>
      settingsValues.parse(saved ?? {}),
    );
  }

  records<Item extends StoredRecord>(table: RecordTable): Records<Item> {
    if (!this.#tables.has(table)) {
      const onChange = (record: StoredRecord): void => void this.events.emit('recordChanged', table, record);
      this.#tables.set(table, new Records<never>(this.database, table, onChange));
    }
    return this.#tables.get(table) as unknown as Records<Item>;
  }

  saveSettings(settings: Settings): void {
    this.records<stored.SettingsRecord>('settings').put({ ...settings, id: 'settings' });
  }

  /** SQLite's cascade takes all that belongs to the workspace, but for its activity. */
  deleteWorkspace(id: string): void {
    this.database.write(() => {
      this.workspaces.delete(id);
      for (const table of this.#tables.values()) table.reload();
    });
  }
}
