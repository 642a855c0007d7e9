import { shorten, wordSet } from '../../../shared/text.ts';
import { asId, idNameOf, nounIn } from './nouns.ts';
import type { RecordMemory } from './record-memory.ts';
import { amountOf, detailsOf, nameOf } from './record-words.ts';
import type { Sighting } from './sighting.ts';

const LABEL_CHARS = 160;
const SEPARATOR = ' · ';
/** Whom a thing is for. Its author or its assignee is somebody else. */
const PARTIES = wordSet(
  'account customer client company contact patient guest tenant member student vendor supplier org',
);
const MOST_POINTERS = 10;

/** A name that an assistant has changed comes with the earlier one. One that only an assistant gave is left out. */
function shownName({ record = {}, kind, byAssistant }: Sighting): string | undefined {
  const name = nameOf(record, kind)?.text;
  if (name === undefined || !byAssistant?.words.includes(name)) return name;
  const { formerName } = byAssistant;
  return formerName && `${shorten(name, 60)} (was “${shorten(formerName, 60)}”)`;
}

/** The name of the record that this one points at. One with a title of its own borrows only a party's. */
function borrowedName(
  { record = {}, kind, scope }: Sighting,
  id: string,
  memory: RecordMemory,
): string | undefined {
  const hasName = nameOf(record, kind) !== undefined;
  const pointers = Object.entries(record).flatMap(([key, value]) => {
    const noun = nounIn(key);
    const sort = idNameOf(key)?.sort;
    const pointed = asId(value);
    const isPointer =
      noun !== '' && pointed !== undefined && (pointed !== id || PARTIES.has(noun)) && noun !== kind;
    return isPointer && (PARTIES.has(noun) || (sort && !hasName))
      ? [{ id: pointed, kind: noun, sort, scope }]
      : [];
  });
  const partiesFirst = pointers.toSorted(
    (one, other) => Number(PARTIES.has(other.kind)) - Number(PARTIES.has(one.kind)),
  );
  for (const pointer of partiesFirst.slice(0, MOST_POINTERS)) {
    const { record: pointedAt } = memory.recall(pointer);
    const name = pointedAt && shownName(pointedAt);
    if (name) return name;
  }
  return undefined;
}

/** Whose it is, what it is, and for how much. Empty if the record says nothing that a person could know it by. */
export function labelText(sighting: Sighting, id: string, memory: RecordMemory): string {
  const { kind, within, byAssistant, outdated = [] } = sighting;
  const name = nameOf(sighting.record ?? {}, kind);
  const record = Object.fromEntries(
    Object.entries(sighting.record ?? {}).filter(([key]) => !outdated.includes(key)),
  );
  const owner = name?.isProper ? undefined : (within ?? borrowedName(sighting, id, memory));
  const own = name
    ? [shownName(sighting)]
    : detailsOf(record).filter((text) => asId(text) !== id && !byAssistant?.words.includes(text));
  const amount = amountOf(record);
  const words = [...new Set([owner && shorten(owner, 130), ...own])].filter(Boolean).join(SEPARATOR);
  if (amount === undefined) return shorten(words, LABEL_CHARS);
  return [shorten(words, LABEL_CHARS - SEPARATOR.length - amount.length), amount]
    .filter(Boolean)
    .join(SEPARATOR)
    .slice(0, LABEL_CHARS);
}
