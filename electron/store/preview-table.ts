import type { Preview, PreviewBrief } from '../../shared/contract/previews.ts';
import type { Database } from './database.ts';
import { jsonObject, parseStored } from './stored-json.ts';

/** A plan's has one for each step too. */
export type RequestPreview = Preview & { steps?: Preview[] };

/** The preview of each approval. It can hold files' texts, so a list reads only the brief. */
export class PreviewTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  whole(approvalId: string): RequestPreview | undefined {
    return this.#read('whole', approvalId) as RequestPreview | undefined;
  }

  brief(approvalId: string): PreviewBrief | undefined {
    return this.#read('brief', approvalId) as PreviewBrief | undefined;
  }

  put(approvalId: string, preview: RequestPreview): void {
    const { subject, warnings, effect } = preview;
    this.#database
      .sql('INSERT OR REPLACE INTO approval_previews VALUES (?, ?, ?)')
      .run(approvalId, JSON.stringify({ subject, warnings, effect }), JSON.stringify(preview));
  }

  delete(approvalId: string): void {
    this.#database.sql('DELETE FROM approval_previews WHERE approval_id = ?').run(approvalId);
  }

  #read(column: 'brief' | 'whole', approvalId: string): unknown {
    const row = this.#database
      .sql<{ json: string }>(`SELECT ${column} AS json FROM approval_previews WHERE approval_id = ?`)
      .get(approvalId);
    return row && this.#database.read(() => parseStored(jsonObject, row.json));
  }
}
