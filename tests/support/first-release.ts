import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

const read = (name: string) => readFileSync(join(import.meta.dirname, '../releases', name), 'utf8');

export const firstRelease: { masterKey: string; token: string; secret: string; lists: any } = JSON.parse(
  read('format-1.json'),
);

/** Makes a data folder as the first release left it. Its sources and webhooks all lead to a closed loopback port. */
export function writeFirstRelease(dataDir: string): void {
  mkdirSync(dataDir, { recursive: true });
  writeFileSync(join(dataDir, 'nova.lock'), '');
  const sqlite = new Sqlite(join(dataDir, 'nova.db')).exec(
    read('format-1.sql').replaceAll(/https?:\/\/[\w.:]+/g, 'http://127.0.0.1:1'),
  );
  sqlite.exec('PRAGMA journal_mode = WAL').close();
}
