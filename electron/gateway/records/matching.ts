// Whether a sighting is of the thing that an id names. In doubt it is not, since a wrong label is worse than none.
import { isJsonObject } from '../../../shared/json.ts';
import type { Scope } from './call-ids.ts';
import { areSameKind, isContainer, isCounter, isUnique, nounIn, type IdName } from './nouns.ts';
import { nameOf } from './record-words.ts';
import type { Recalled, Sighting } from './sighting.ts';

export interface Wanted {
  id: string;
  kind: string;
  sort?: IdName['sort'] | undefined;
  scope?: Scope | undefined;
  /** The keys of `scope` that the sighting must agree with, and not just be silent on. */
  containers?: string[] | undefined;
}

/** The part of a scope that can change what an id means. */
export function scopeFor(id: string, scope: Scope = {}): Scope | undefined {
  const entries = Object.entries(scope).filter(([, value]) => value !== id.toLowerCase());
  return entries.length > 0 && !isUnique(id) ? Object.fromEntries(entries) : undefined;
}

function contradict(one: Scope = {}, other: Scope = {}): boolean {
  return Object.keys(one).some((key) => Object.hasOwn(other, key) && other[key] !== one[key]);
}

/** Whether the sighting was found in that place, or says in a link or a field that it is there. */
function isIn({ scope = {}, record = {} }: Sighting, place: string): boolean {
  const said = Object.entries(record).flatMap(([key, value]) => {
    if (!isContainer(nounIn(key)) && !/(url|uri|link|href|self)$/i.test(key)) return [];
    return isJsonObject(value) ? Object.values(value) : [value];
  });
  return [...Object.values(scope), ...said].some((text) =>
    `/${String(text).toLowerCase()}/`.includes(`/${place}/`),
  );
}

function isOf(sighting: Sighting, { id, kind, sort, scope, containers = [] }: Wanted): boolean {
  // A unique id names one thing, whatever each tool calls its kind. A citation must be called the same, though.
  if (!areSameKind(kind, sighting.kind)) {
    // A tool that serves every kind names none, so only a bare number is left in doubt.
    const isKindless = sighting.kind === '' && (kind === '' || !isCounter(id));
    if (sighting.isPartial || !(isUnique(id) || isKindless)) return false;
    if (isUnique(id)) return true;
  }
  if (contradict(scope, sighting.scope)) return false;
  if (!isCounter(id)) return true;
  if (sort && sighting.sort && sort !== sighting.sort) return false;
  return (
    sighting.wasAsked === true ||
    containers.every((key) => scope?.[key] === id || isIn(sighting, scope?.[key] ?? ''))
  );
}

/** Whether this may be where the assistant got the id from. It takes less than a label does. */
export function shows(sighting: Sighting, wanted: Wanted): boolean {
  if (!isCounter(wanted.id) || sighting.kind === '') return true;
  return sighting.record ? isOf(sighting, wanted) : areSameKind(wanted.kind, sighting.kind);
}

function preferring<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  const better = items.filter(isBetter);
  return better.length > 0 ? better : items;
}

/** The newest sighting of the wanted record, unless the id could as well mean another. `sightings` is newest first. */
export function recordAmong(sightings: Recalled[], wanted: Wanted): Recalled | undefined {
  const records = sightings.filter((sighting) => sighting.record && isOf(sighting, wanted));
  const whole = preferring(records, ({ isPartial }) => !isPartial);
  const [newest, ...older] = preferring(whole, ({ kind }) => kind === '' || areSameKind(kind, wanted.kind));
  if (!newest || newest.isAmbiguous) return undefined;
  const nameIn = ({ record = {}, kind }: Sighting): string =>
    nameOf(record, kind)?.text ?? JSON.stringify(record);
  const isRival = (other: Sighting): boolean =>
    (!areSameKind(newest.kind, other.kind) || contradict(newest.scope, other.scope)) &&
    nameIn(other) !== nameIn(newest);
  return !isUnique(wanted.id) && older.some(isRival) ? undefined : newest;
}
