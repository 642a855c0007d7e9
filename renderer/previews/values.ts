// Values that read better in another form than they are sent in.
import { LINE_TOTAL, PRICE_EACH, QUANTITY } from '../../shared/calls/amounts.ts';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { snakeCase } from '../../shared/text.ts';

/** With one of these, the source's total is not the plain sum. */
const ADJUSTMENT = /(^|_)(discount|coupon|tax|vat)(_|$)/;
const TABLE = { rows: 100, columns: 4 };

function numberAt(item: JsonObject, name: RegExp): number | undefined {
  const [, value] = Object.entries(item).find(([key]) => name.test(snakeCase(key))) ?? [];
  if (value === undefined) return undefined;
  return typeof value === 'number' || (typeof value === 'string' && value.trim())
    ? Number(value)
    : Number.NaN;
}

function priceOf(item: JsonObject): number {
  if (Object.keys(item).some((key) => ADJUSTMENT.test(snakeCase(key)))) return Number.NaN;
  const quantity = numberAt(item, QUANTITY);
  // Without a quantity, a rate may be a percentage.
  const each = numberAt(item, PRICE_EACH) ?? (quantity === undefined ? undefined : numberAt(item, /^rate$/));
  if (each !== undefined) return each * (quantity ?? 1);
  // Beside a quantity, an amount may be for one or for all.
  return (quantity ?? 1) === 1 ? (numberAt(item, LINE_TOTAL) ?? Number.NaN) : Number.NaN;
}

export interface PricedList {
  total: number;
  /** Undefined if the items do not fit a small table. */
  table: { columns: string[]; items: JsonObject[] } | undefined;
}

/** Undefined unless every item has a price. */
export function asPricedList(value: unknown): PricedList | undefined {
  if (!Array.isArray(value) || value.length === 0 || value.length > 10_000 || !value.every(isJsonObject))
    return undefined;
  const total = value.reduce((sum, item) => sum + priceOf(item), 0);
  if (!Number.isFinite(total) || new Set(value.map(({ currency }) => currency)).size > 1) return undefined;
  const columns = [...new Set(value.flatMap(Object.keys))];
  const isFlat = value.every((item) =>
    Object.values(item).every((cell) => typeof cell !== 'object' || cell === null),
  );
  const fits =
    isFlat &&
    value.length <= TABLE.rows &&
    columns.length <= TABLE.columns &&
    columns.every((name) => name.length < 30);
  return { total, table: fits ? { columns, items: value } : undefined };
}

export function asAmount(total: number): string {
  const digits = Math.abs(total - Math.round(total)) < 0.005 ? 0 : 2;
  return total.toLocaleString(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}
