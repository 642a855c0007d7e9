// What SQL would do, read from its words alone. A grammar would know one dialect, and say nothing of the rest.
import { wordSet } from '../../../shared/text.ts';

export interface SqlReading {
  /** Only reads, by every convention for quotes and comments, and calls no function that might write. */
  readsOnly: boolean;
  removes: boolean;
  /** It only inserts, updates or creates. */
  onlyChanges: boolean;
  /** Such as "deletes every row of customers". */
  sweeping: string[];
}

const NAME = '[\\p{L}_][\\p{L}\\d_$]*';
const SHARED = `--[^\\n\\r]*|\`[^\`]*\`|${NAME}|\\d+|\\S`;
const withEscapes = (quote: string): string => `${quote}(?:[^${quote}\\\\]|\\\\[^]?)*(?:${quote}|$)`;
/** Where a text or a comment ends differs between databases, and the worst reading counts. */
const DIALECTS = [
  `/\\*[^]*?(?:\\*/|$)|'[^']*'|"[^"]*"|\\[[^\\]\\[]*\\]|${SHARED}`,
  // MySQL: backslashes escape, `#` begins a comment, `--` needs a space, and `/*!` is run.
  `/\\*(?!M?!)[^]*?(?:\\*/|$)|#[^\\n]*|-(?=-\\S)|${withEscapes("'")}|${withEscapes('"')}|${SHARED}`,
  // PostgreSQL: dollar quotes, and escapes after `E`.
  `/\\*[^]*?(?:\\*/|$)|\\$(\\w{0,60})\\$[^]*?(?:\\$\\1\\$|$)|[eE]${withEscapes("'")}|'[^']*'|"[^"]*"|${SHARED}`,
].map((tokens) => new RegExp(tokens, 'gu'));

const READ_STARTS = wordSet('SELECT WITH VALUES TABLE SHOW DESCRIBE DESC EXPLAIN (');
const CHANGE_STARTS = wordSet('INSERT UPDATE CREATE BEGIN START COMMIT');
const WRITE_WORDS = wordSet(
  'INSERT UPDATE DELETE MERGE DROP TRUNCATE ALTER CREATE GRANT REVOKE INTO CALL EXEC EXECUTE COPY ATTACH PRAGMA SET LOCK NEXT SHUTDOWN KILL BACKUP RESTORE DBCC DENY DISABLE ENABLE WAITFOR USE COMMIT ROLLBACK CHECKPOINT RECONFIGURE REVERT SETUSER NEXTVAL',
);
/** Words that may stand before a bracket without being a function. */
const BEFORE_BRACKETS = wordSet(
  'SELECT FROM JOIN WHERE AND OR NOT IN ON AS BY ALL ANY EXISTS OVER FILTER USING UNION EXCEPT INTERSECT VALUES HAVING WHEN THEN ELSE CASE DISTINCT BETWEEN LIKE GROUP LATERAL TOP EXPLAIN VARCHAR CHAR DECIMAL NUMERIC',
);
/** The functions that are known to change nothing. Any other might write. */
const HARMLESS_FUNCTIONS = wordSet(
  [
    'COUNT SUM AVG MIN MAX TOTAL STDDEV VARIANCE BOOL_AND BOOL_OR GROUP_CONCAT STRING_AGG ARRAY_AGG',
    'ROW_NUMBER RANK DENSE_RANK NTILE LAG LEAD FIRST_VALUE LAST_VALUE PERCENTILE_CONT',
    'ROUND ABS CEIL CEILING FLOOR MOD POWER SQRT SIGN TRUNC RANDOM',
    'COALESCE IFNULL ISNULL NULLIF IF IIF CAST CONVERT GREATEST LEAST TYPEOF',
    'LOWER UPPER LENGTH LEN CHAR_LENGTH TRIM LTRIM RTRIM SUBSTR SUBSTRING CONCAT CONCAT_WS REPLACE INSTR POSITION LEFT RIGHT LPAD RPAD SPLIT_PART PRINTF FORMAT',
    'NOW GETDATE CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DATE TIME DATETIME STRFTIME JULIANDAY UNIXEPOCH EXTRACT AGE YEAR MONTH DAY',
    'DATE_TRUNC DATE_PART DATEDIFF DATEADD DATE_ADD DATE_SUB DATE_FORMAT TO_CHAR TO_DATE',
    'JSON_EXTRACT JSON_AGG JSON_OBJECT JSON_ARRAY JSON_BUILD_OBJECT JSON_GROUP_ARRAY JSON_ARRAY_LENGTH',
    'JSONB_AGG JSONB_BUILD_OBJECT JSONB_ARRAY_LENGTH JSON_EACH UNNEST GENERATE_SERIES ARRAY_LENGTH',
    'VERSION SQLITE_VERSION DATABASE CURRENT_DATABASE CURRENT_SCHEMA',
  ].join(' '),
);

/** `word` is in capitals. */
export function isHarmlessCall(word: string): boolean {
  return BEFORE_BRACKETS.has(word) || HARMLESS_FUNCTIONS.has(word);
}

/** After these, UPDATE and DELETE name an event, a lock, a right or a part of another statement. */
const NOT_A_STATEMENT = wordSet('ON FOR DO KEY THEN BEFORE AFTER OF OR GRANT REVOKE , .');
const MODIFIERS = wordSet(
  'FROM ONLY TABLE IF EXISTS OR IGNORE REPLACE ROLLBACK ABORT FAIL LOW_PRIORITY QUICK',
);
/** They may follow DROP in ALTER TABLE, and remove no data. */
const NO_DATA = wordSet('DEFAULT NOT CONSTRAINT');
const DROPPED_KINDS = wordSet(
  'TABLE DATABASE SCHEMA VIEW INDEX COLUMN TRIGGER FUNCTION PROCEDURE USER ROLE SEQUENCE POLICY TYPE',
);
const CLAUSE_ENDS = wordSet('; ) RETURNING ORDER LIMIT');

class Statements {
  readonly #written: string[];
  readonly #words: string[];
  /** For each opening bracket, the place of the one that closes it. */
  readonly #closing = new Map<number, number>();

  constructor(sql: string, dialect: RegExp) {
    this.#written = (sql.match(dialect) ?? []).filter((token) => !/^(--|\/\*|#.)/s.test(token));
    this.#words = this.#written.map((token) => token.toUpperCase());
    const open: number[] = [];
    for (const [at, word] of this.#words.entries()) {
      if (word === '(') open.push(at);
      else if (word === ')') this.#closing.set(open.pop() ?? -1, at);
    }
  }

  read(): SqlReading {
    const all = this.#words;
    const starts = all.filter((word, at) => word !== ';' && (at === 0 || all[at - 1] === ';'));
    const verbs = all.flatMap((word, at) => (this.#isVerb(word, at) ? at : [])).slice(0, 1000);
    const removes = verbs.some((at) => all[at] !== 'UPDATE');
    const mayWrite = (word: string, at: number): boolean =>
      WRITE_WORDS.has(word) ||
      word === "'" ||
      (all[at + 1] === '(' && /^["`[\p{L}_]/u.test(word) && !isHarmlessCall(word));
    return {
      readsOnly: starts.length > 0 && starts.every((word) => READ_STARTS.has(word)) && !all.some(mayWrite),
      removes,
      onlyChanges: !removes && starts.every((word) => CHANGE_STARTS.has(word)) && !all.includes('REPLACE'),
      sweeping: verbs.flatMap((at) => this.#sweep(at) ?? []),
    };
  }

  #isVerb(word: string, at: number): boolean {
    const [before = ';', after = ';'] = [this.#words[at - 1], this.#words[at + 1]];
    if (word === 'DROP') return before !== '.' && !NO_DATA.has(after);
    return (
      (word === 'UPDATE' || word === 'DELETE' || word === 'TRUNCATE') &&
      !NOT_A_STATEMENT.has(before) &&
      after !== '('
    );
  }

  #sweep(at: number): string | undefined {
    const verb = this.#words[at];
    if (verb === 'DROP') {
      const kindAt = at + (/^(MATERIALIZED|TEMPORARY|FOREIGN)$/.test(this.#words[at + 1] ?? '') ? 2 : 1);
      const kind = this.#words[kindAt] ?? '';
      return DROPPED_KINDS.has(kind)
        ? `drops the ${kind.toLowerCase()} ${this.#nameAt(kindAt + 1)}`
        : `drops ${this.#nameAt(kindAt)}`;
    }
    if (verb !== 'TRUNCATE' && this.#hasCondition(at)) return undefined;
    return `${verb === 'UPDATE' ? 'changes' : 'deletes'} every row of ${this.#nameAt(at + 1)}`;
  }

  #nameAt(start: number): string {
    let at = start;
    while (MODIFIERS.has(this.#words[at] ?? '')) at++;
    const name = this.#written.slice(at, this.#words[at + 1] === '.' ? at + 3 : at + 1);
    return name.join('').slice(0, 60);
  }

  /** A WHERE inside brackets belongs to a subquery, and `WHERE 1=1` is no condition. */
  #hasCondition(verbAt: number): boolean {
    const all = this.#words;
    for (let at = verbAt + 1; at < all.length; at = (this.#closing.get(at) ?? at) + 1) {
      const word = all[at] ?? '';
      if (word === ';' || word === ')' || word === 'SELECT' || this.#isVerb(word, at)) return false;
      if (word !== 'WHERE') continue;
      const rest = all.slice(at + 1, at + 6);
      const end = rest.findIndex((next) => CLAUSE_ENDS.has(next));
      return !/^(TRUE|1|(\S+) = \2)$/.test(rest.slice(0, end === -1 ? undefined : end).join(' '));
    }
    return false;
  }
}

export function readSql(sql: string): SqlReading {
  const readings = DIALECTS.map((dialect) => new Statements(sql, dialect).read());
  return {
    readsOnly: readings.every(({ readsOnly }) => readsOnly),
    removes: readings.some(({ removes }) => removes),
    onlyChanges: readings.every(({ onlyChanges }) => onlyChanges),
    sweeping: [...new Set(readings.flatMap(({ sweeping }) => sweeping))],
  };
}

export function withoutComments(sql: string): string {
  return sql.replaceAll(/'[^']*'|"[^"]*"|(--[^\n]*|\/\*(?!M?!)[^]*?(?:\*\/|$))/g, (text, comment) =>
    comment ? ' ' : text,
  );
}
