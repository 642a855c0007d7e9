import { EventEmitter } from 'node:events';
import { settingsValues, type Settings } from '../../shared/contract/settings.ts';
import { ActivityPruning } from './activity-pruning.ts';
import { ActivityTable } from './activity-table.ts';
import { Calendar } from './calendar.ts';
import { ApprovalArgumentTable, CreditTable } from './call-tables.ts';
import { damageError } from './damage.ts';
import { Database } from './database.ts';
import { readTable, type LoadedRecords } from './integrity.ts';
import { openDatabase, type OpenOptions } from './open-database.ts';
import { OperationTable } from './operation-table.ts';
import { RecipientTable } from './recipient-table.ts';
import type * as stored from './record-types.ts';
import { recordSchemas, recordTables, type RecordIn, type RecordTable } from './record-types.ts';
import { Records, type StoredRecord } from './records.ts';
import type { Recovery } from './recovery.ts';
import { Remembered } from './remembered.ts';
import type { SourceRecord } from './source-records.ts';
import { suspectDamage } from './suspicion.ts';
import { UndoTable } from './undo-table.ts';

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
  readonly lastSeen: Records<stored.LastSeenRecord>;
  readonly sources: Records<SourceRecord>;
  readonly vaultKeys: Records<stored.VaultKeyRecord>;
  readonly secrets: Records<stored.SecretRecord>;
  readonly signIns: Records<stored.SealedRecord>;
  readonly approvals: Records<stored.ApprovalRecord>;
  readonly rules: Records<stored.RuleRecord>;
  readonly plans: Records<stored.PlanRecord>;
  readonly phones: Records<stored.PhoneRecord>;
  readonly webhooks: Records<stored.WebhookRecord>;
  readonly skills: Records<stored.SkillRecord>;
  readonly prompts: Records<stored.PromptRecord>;
  readonly jobs: Records<stored.JobRecord>;
  readonly operations: OperationTable;
  readonly approvalArguments: ApprovalArgumentTable;
  readonly changedArguments: ApprovalArgumentTable;
  readonly remembered: Remembered;
  readonly recipients: RecipientTable;
  readonly undo: UndoTable;
  readonly credits: CreditTable;
  readonly activity: ActivityTable;
  readonly pruning: ActivityPruning;
  readonly calendar: Calendar;
  readonly settings: () => Settings;

  readonly #dataDir: string;
  readonly #loaded: LoadedRecords;
  readonly #tables: { [Table in RecordTable]?: Records<RecordIn[Table]> } = {};

  constructor(options: OpenOptions) {
    const opened = openDatabase(options);
    this.recovery = opened.recovery;
    this.#dataDir = options.dataDir;
    this.#loaded = opened.records;
    this.close = () => {
      this.remembered.close();
      opened.close();
    };
    this.database = new Database(opened.sqlite, () => {
      if (this.database.problem?.damaged) suspectDamage(options.dataDir);
      this.events.emit('problemChanged');
    });
    this.workspaces = this.records('workspaces');
    this.connections = this.records('connections');
    this.lastSeen = this.records('visits');
    this.sources = this.records('sources');
    this.vaultKeys = this.records('vault_keys');
    this.secrets = this.records('secrets');
    this.signIns = this.records('sign_ins');
    this.approvals = this.records('approvals');
    this.rules = this.records('rules');
    this.plans = this.records('plans');
    this.phones = this.records('phones');
    this.webhooks = this.records('webhooks');
    this.skills = this.records('skills');
    this.prompts = this.records('prompts');
    this.jobs = this.records('jobs');
    this.operations = new OperationTable(this.database);
    this.approvalArguments = new ApprovalArgumentTable(this.database, 'approval_arguments');
    this.changedArguments = new ApprovalArgumentTable(this.database, 'changed_arguments');
    this.remembered = new Remembered(this.database, (id) => this.workspaces.get(id)?.storeResults ?? false);
    this.recipients = new RecipientTable(this.database);
    this.undo = new UndoTable(this.database);
    this.credits = new CreditTable(this.database);
    this.activity = new ActivityTable(this.database);
    this.pruning = new ActivityPruning(this.database, this.activity);
    this.calendar = new Calendar(this.database, options.now);
    this.settings = this.records('settings').derive(([saved]) => {
      const { id, ...settings } = { ...settingsValues.parse({}), ...saved };
      return settings;
    });
  }

  records<Table extends RecordTable>(table: Table): Records<RecordIn[Table]> {
    const tables: { [Name in Table]?: Records<RecordIn[Name]> } = this.#tables;
    const records = (tables[table] ??= new Records<RecordIn[Table]>(this.database, {
      table,
      schema: recordSchemas[table],
      loaded: this.#loaded[table],
      read: (sqlite) => readTable(sqlite, table),
      onChange: (record) => void this.events.emit('recordChanged', table, record),
    }));
    delete this.#loaded[table];
    return records;
  }

  /** Reports a stored encrypted value that its key does not open. */
  reportDamaged(ciphertext: string): void {
    suspectDamage(this.#dataDir, ciphertext);
    this.database.explain(damageError());
  }

  saveSettings(settings: Settings): void {
    this.records('settings').put({ ...settings, id: 'settings' });
  }

  /** SQLite's cascade deletes everything that belongs to the workspace, except its activity. */
  deleteWorkspace(id: string): void {
    this.database.write(() => {
      this.workspaces.delete(id);
      for (const table of recordTables) this.records(table).reload();
    });
  }
}
