/**
 * The log counts what each connection holds in it, so that one can be trimmed without touching another.
 * The triggers keep the counts, so that no limit needs a scan. `calendar.ts` explains the last table.
 */
export const fairLog = `
  ALTER TABLE activity ADD COLUMN kept_from INTEGER;
  ALTER TABLE activity ADD COLUMN kept_as TEXT NOT NULL DEFAULT 'whole';
  UPDATE activity SET kept_as = iif(stage = 'not_sent' OR outcome = 'refused', 'unsent', 'change')
    WHERE id NOT IN (SELECT id FROM activity_details);
  CREATE INDEX activity_by_connection ON activity (connection_id, kept_as);

  CREATE TABLE activity_days (
    connection_id TEXT NOT NULL,
    day INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (connection_id, day)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO activity_days SELECT connection_id, created_at / 86400000 AS day, sum(bytes)
    FROM activity_details JOIN activity USING (id) GROUP BY connection_id, day;
  CREATE TRIGGER activity_day_added AFTER INSERT ON activity_details WHEN new.bytes != 0
    BEGIN ${addToDay('new.id', 'new.bytes')} END;
  CREATE TRIGGER activity_day_changed AFTER UPDATE ON activity_details WHEN new.bytes != old.bytes
    BEGIN ${addToDay('new.id', 'new.bytes - old.bytes')} END;
  CREATE TRIGGER activity_day_removed AFTER DELETE ON activity_details
    BEGIN ${addToDay('old.id', '-old.bytes')} END;
  -- The cascade would delete the details only after their row, when their connection is no longer known.
  CREATE TRIGGER activity_removed BEFORE DELETE ON activity
    BEGIN DELETE FROM activity_details WHERE id = old.id; END;

  CREATE TABLE activity_counts (
    connection_id TEXT NOT NULL,
    kept_as TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (connection_id, kept_as)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO activity_counts SELECT connection_id, kept_as, count(*) FROM activity
    WHERE kept_as != 'whole' GROUP BY connection_id, kept_as;
  CREATE TRIGGER activity_count_changed AFTER UPDATE OF kept_as ON activity WHEN new.kept_as != old.kept_as
    BEGIN ${addToCount('old', -1)} ${addToCount('new', 1)} END;
  CREATE TRIGGER activity_count_removed AFTER DELETE ON activity
    BEGIN ${addToCount('old', -1)} END;

  CREATE TABLE calendar (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    believed INTEGER NOT NULL,
    leapt_to INTEGER,
    last_row INTEGER NOT NULL
  ) STRICT;
`;

function addToDay(id: string, bytes: string): string {
  return `INSERT INTO activity_days SELECT connection_id, created_at / 86400000, ${bytes} FROM activity WHERE id = ${id}
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;`;
}

function addToCount(row: 'old' | 'new', count: number): string {
  return `INSERT INTO activity_counts SELECT ${row}.connection_id, ${row}.kept_as, ${count} WHERE ${row}.kept_as != 'whole'
    ON CONFLICT DO UPDATE SET count = count + excluded.count;`;
}
