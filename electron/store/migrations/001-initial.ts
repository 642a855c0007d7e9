/** A record table holds few rows, each a JSON document; see `records.ts`. */
export function recordTable(name: string): string {
  return `
    CREATE TABLE ${name} (
      id TEXT PRIMARY KEY,
      workspace_id TEXT REFERENCES workspaces (id) ON DELETE CASCADE,
      body TEXT NOT NULL
    ) STRICT;`;
}

const recordTables = [
  'workspaces',
  'settings',
  'connections',
  'visits',
  'sources',
  'vault_keys',
  'secrets',
  'sign_ins',
  'approvals',
  'rules',
  'webhooks',
  'skills',
  'prompts',
  'jobs',
  'assistant_links',
  'assistant_backups',
  'oauth_clients',
];

export const initial = `
  ${recordTables.map(recordTable).join('')}

  CREATE TABLE approval_arguments (
    approval_id TEXT PRIMARY KEY REFERENCES approvals (id) ON DELETE CASCADE,
    masked TEXT NOT NULL,
    sealed TEXT
  ) STRICT;

  CREATE TABLE credit_days (
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    day TEXT NOT NULL,
    spent REAL NOT NULL,
    PRIMARY KEY (connection_id, day)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE listings (
    source_id TEXT PRIMARY KEY REFERENCES sources (id) ON DELETE CASCADE,
    operation_count INTEGER NOT NULL,
    offerings TEXT NOT NULL
  ) STRICT;

  CREATE TABLE operations (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    present INTEGER NOT NULL,
    accepted INTEGER NOT NULL,
    pinned_hash TEXT NOT NULL,
    latest_hash TEXT NOT NULL,
    brief TEXT NOT NULL,
    pinned TEXT NOT NULL,
    latest TEXT,
    PRIMARY KEY (source_id, name)
  ) STRICT;

  CREATE TABLE activity (
    id INTEGER PRIMARY KEY,
    workspace_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    connection_id TEXT NOT NULL,
    connection_name TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    source_id TEXT,
    write INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    error_code TEXT,
    missing_permissions TEXT,
    approved_by TEXT,
    duration_ms REAL,
    sent_key TEXT,
    uncertain_until INTEGER
  ) STRICT;
  CREATE INDEX activity_by_time ON activity (created_at, workspace_id, outcome);
  CREATE INDEX activity_running ON activity (id) WHERE outcome = 'running';
  CREATE INDEX activity_uncertain ON activity (uncertain_until) WHERE uncertain_until IS NOT NULL;

  CREATE TABLE activity_details (
    id INTEGER PRIMARY KEY REFERENCES activity (id) ON DELETE CASCADE,
    bytes INTEGER NOT NULL,
    arguments TEXT,
    result TEXT
  ) STRICT;

  -- A running total, so that the size limit is checked without a scan.
  CREATE TABLE activity_size (bytes INTEGER NOT NULL) STRICT;
  INSERT INTO activity_size VALUES (0);
  CREATE TRIGGER activity_details_added AFTER INSERT ON activity_details
    BEGIN UPDATE activity_size SET bytes = bytes + new.bytes; END;
  CREATE TRIGGER activity_details_changed AFTER UPDATE ON activity_details
    BEGIN UPDATE activity_size SET bytes = bytes + new.bytes - old.bytes; END;
  CREATE TRIGGER activity_details_removed AFTER DELETE ON activity_details
    BEGIN UPDATE activity_size SET bytes = bytes - old.bytes; END;
`;
