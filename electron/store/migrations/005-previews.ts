import type Sqlite from 'better-sqlite3';
import { argumentValues } from '../../../shared/calls/argument-values.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { recipientsIn } from '../../../shared/calls/recipients.ts';

/** What previews remember, what the log says of a call's subject, and the copies that undo puts back. */
export function previews(sqlite: Sqlite.Database): void {
  sqlite.exec(`
    ALTER TABLE activity ADD COLUMN session_id TEXT;
    ALTER TABLE activity ADD COLUMN subject TEXT;
    ALTER TABLE activity ADD COLUMN rule_id TEXT;
    ALTER TABLE activity ADD COLUMN original_key TEXT;
    ALTER TABLE activity_details ADD COLUMN preview TEXT;

    CREATE TABLE changed_arguments (
      approval_id TEXT PRIMARY KEY REFERENCES approvals (id) ON DELETE CASCADE,
      masked TEXT NOT NULL,
      sealed TEXT
    ) STRICT;

    CREATE TABLE approval_previews (
      approval_id TEXT PRIMARY KEY REFERENCES approvals (id) ON DELETE CASCADE,
      brief TEXT NOT NULL,
      whole TEXT NOT NULL
    ) STRICT;

    CREATE TABLE sightings (
      source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
      scope INTEGER NOT NULL,
      id TEXT NOT NULL,
      variant TEXT NOT NULL,
      seen_at INTEGER NOT NULL,
      bytes INTEGER NOT NULL,
      body TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX sightings_by_id ON sightings (scope, id, variant);

    CREATE TABLE recipients (
      workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
      address TEXT NOT NULL,
      sent_at INTEGER NOT NULL,
      PRIMARY KEY (workspace_id, address)
    ) STRICT;

    CREATE TABLE undo (
      id INTEGER PRIMARY KEY REFERENCES activity_details (id) ON DELETE CASCADE,
      state TEXT NOT NULL,
      bytes INTEGER NOT NULL,
      files TEXT NOT NULL
    ) STRICT;
  `);
  noteEarlierRecipients(sqlite);
}

/** Otherwise the first prompts after an upgrade would call every address new. */
function noteEarlierRecipients(sqlite: Sqlite.Database): void {
  sqlite.table('recipients_in', {
    columns: ['address'],
    *rows(json: unknown) {
      for (const { address } of recipientsIn(argumentValues(JSON.parse(String(json)) as JsonObject)))
        yield [address];
    },
  });
  sqlite.exec(`
    INSERT OR REPLACE INTO recipients SELECT workspace_id, address, created_at
    FROM activity JOIN activity_details USING (id), recipients_in(iif(json_valid(arguments), arguments, '{}'))
    WHERE write AND outcome = 'ok' AND workspace_id IN (SELECT id FROM workspaces) ORDER BY activity.id
  `);
}
