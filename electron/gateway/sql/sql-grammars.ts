// A megabyte of generated parsers. `reads-only.ts` loads this file on first use, so it is built as an entry of its own.
import mysql from 'node-sql-parser/build/mysql.js';
import postgresql from 'node-sql-parser/build/postgresql.js';
import sqlite from 'node-sql-parser/build/sqlite.js';
import transactsql from 'node-sql-parser/build/transactsql.js';

/** Each gives a statement's tree or a list of them, and throws if it cannot read the text. */
export const grammars = Object.entries({ postgresql, sqlite, mysql, transactsql }).map(
  ([database, { Parser }]) =>
    (sql: string): unknown =>
      new Parser().astify(sql, { database }),
);
