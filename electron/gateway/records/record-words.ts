// What a record is called, and the few other facts that tell it from its neighbours.
import { isJsonObject, MASK, type JsonObject } from '../../../shared/json.ts';
import { oneLine, shorten, snakeCase, wordSet } from '../../../shared/text.ts';
import { idNameOf, isUnique } from './nouns.ts';

/** What a person or a thing is called, and what only describes one. The best come first. */
const NAME_FIELDS = ['name', 'display_name', 'full_name', 'real_name', 'company_name', 'login', 'username'];
const TITLE_FIELDS = ['title', 'subject', 'summary', 'label', 'filename', 'description'];
/** Where some APIs keep everything but the id. */
export const FIELD_HOLDERS = wordSet('fields attributes properties');
const AMOUNT = /(^|_)(total|amount|price|balance|cost|fee)(_|$)/;
const STATUS = /^(status|state)$/;
const BOOKKEEPING =
  /^(created|updated|modified|last_edited)|^(object|resource_type|etag|ok|success|dob)$|(_|^)(url|uri|href)$/;
const NAME_CHARS = 90;
const MOST_DETAILS = 5;

/** A record's fields under names in snake case, with those of its `attributes` or the like. */
function fieldsOf(record: JsonObject): Map<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [key, value] of Object.entries(record)) {
    if (!FIELD_HOLDERS.has(key) || !isJsonObject(value)) fields.set(snakeCase(key), value);
    else for (const [inner, member] of Object.entries(value)) fields.set(snakeCase(inner), member);
  }
  return fields;
}

/** Also of a name in parts, and of rich text, which is a list of pieces. */
function textOf(value: unknown, levelsLeft = 4): string {
  if (typeof value === 'string') return value === MASK ? '' : value;
  if (levelsLeft === 0) return '';
  if (Array.isArray(value)) return value.map((piece) => textOf(piece, levelsLeft - 1)).join('');
  if (!isJsonObject(value)) return '';
  const inner = value.plain_text ?? value.title ?? value.text ?? value.content ?? value.rendered;
  return inner === undefined ? personIn(fieldsOf(value)) : textOf(inner, levelsLeft - 1);
}

function personIn(fields: Map<string, unknown>): string {
  const part = (...names: string[]): unknown => names.map((name) => fields.get(name)).find(Boolean);
  return [
    part('first_name', 'given_name', 'firstname', 'first', 'given'),
    part('last_name', 'family_name', 'lastname', 'last', 'family', 'surname'),
  ]
    .flat()
    .filter((name) => typeof name === 'string')
    .join(' ');
}

function shortLine(text: string): string {
  return shorten(oneLine(text.slice(0, 1000)), NAME_CHARS);
}

export interface RecordName {
  text: string;
  /** A name such as a customer's says enough alone. A title or a description leaves open whose it is. */
  isProper: boolean;
}

export function nameOf(record: JsonObject, kind = ''): RecordName | undefined {
  const fields = fieldsOf(record);
  const textAmong = (candidates: unknown[]): string | undefined =>
    candidates
      .values()
      .map((value) => (value ? shortLine(textOf(value)) : ''))
      .find(Boolean);
  const noun = kind.split('_').at(-1);
  const named = [`${noun}_name`, `${noun}name`, ...NAME_FIELDS].map((field) => fields.get(field));
  const name = textAmong([personIn(fields), ...named]);
  if (name) return { text: name, isProper: true };
  const titles = TITLE_FIELDS.map((field) => fields.get(field));
  const title = textAmong([
    ...titles,
    fields.values().find((value) => isJsonObject(value) && value.type === 'title'),
  ]);
  return title ? { text: title, isProper: false } : undefined;
}

function isTelling(key: string, value: unknown): value is string {
  if (typeof value !== 'string' || !value.trim() || value === MASK) return false;
  if (BOOKKEEPING.test(key) || STATUS.test(key) || value.includes('://')) return false;
  const idName = idNameOf(key);
  return idName ? idName.sort !== 'id' && idName.noun !== '' : !isUnique(value);
}

function tellingTexts(fields: Map<string, unknown>): string[] {
  return [...fields].flatMap(([key, value]) => (isTelling(key, value) ? shortLine(value) : []));
}

function formatted(amount: number): string {
  return amount.toLocaleString('en', { minimumFractionDigits: Number.isInteger(amount) ? 0 : 2 });
}

export function amountOf(record: JsonObject): string | undefined {
  const amounts = [...fieldsOf(record)].filter(
    (field): field is [string, number] => AMOUNT.test(field[0]) && typeof field[1] === 'number',
  );
  const isTotal = ([key]: [string, number]): boolean => /^(total|total_(amount|price|due|cost))$/.test(key);
  // `total_bags` counts things.
  const [, amount] = amounts.find(isTotal) ?? amounts.find(([key]) => !key.startsWith('total_')) ?? [];
  return amount === undefined || (amount === 0 && nameOf(record)) ? undefined : formatted(amount);
}

/** What stands in for the name of a record that has none: its own texts, then the names of the things in it. */
export function detailsOf(record: JsonObject): string[] {
  const fields = fieldsOf(record);
  const members = [...fields.values()];
  const listed = members
    .map((value) => (Array.isArray(value) ? value.slice(0, 20).filter(isJsonObject) : []))
    .map((items) => [...new Set(items.flatMap((item) => nameOf(item)?.text ?? []))].join(', '))
    .filter(Boolean);
  const own = tellingTexts(fields);
  const nested = members
    .filter(isJsonObject)
    .flatMap((member) => nameOf(member)?.text ?? tellingTexts(fieldsOf(member)));
  const details = [...own.slice(0, MOST_DETAILS), ...listed];
  if (details.length > 0) return details;
  if (nested.length > 0) return nested.slice(0, MOST_DETAILS);
  return [...fields].flatMap(([key, value]) =>
    STATUS.test(key) && typeof value === 'string' ? shortLine(value) : [],
  );
}

/** The words that a label would take from the record itself. */
export function wordsFrom(record: JsonObject, kind: string): string[] {
  const name = nameOf(record, kind);
  return name ? [name.text] : detailsOf(record);
}
