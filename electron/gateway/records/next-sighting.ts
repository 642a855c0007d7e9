// What is known of a record once it has been seen again.
import type { JsonObject } from '../../../shared/json.ts';
import { detailsOf, nameOf, wordsFrom } from './record-words.ts';
import type { Sighting } from './sighting.ts';

/** The newest sighting replaces the earlier one, unless it only acknowledges a change, as `{id, status}` does. */
export function merged(earlier: Sighting | undefined, fresh: Sighting): Sighting {
  if (!earlier) return fresh;
  const [known, seen] = [earlier.record ?? {}, fresh.record ?? {}];
  const kind = fresh.kind || earlier.kind;
  const saysLess = (record: JsonObject): boolean =>
    nameOf(known, kind) ? !fresh.within : detailsOf(record).length < detailsOf(known).length;
  if (nameOf(seen, kind) || !saysLess(seen)) {
    const { wasAsked = earlier.wasAsked, within = earlier.within } = fresh;
    return { ...fresh, kind, wasAsked, within };
  }
  const outdated = earlier.outdated?.filter((field) => !Object.hasOwn(seen, field));
  return { ...earlier, record: { ...known, ...seen }, outdated };
}

/** Whether a record's words are, or are put together from, what an assistant wrote. */
function isAmong(written: string[], words: string): boolean {
  return written.some((said) => said.includes(words.replace(/…$/, '')) || ` ${words} `.includes(` ${said} `));
}

/** The words that are new in this sighting and that an assistant wrote, with those that it wrote before. */
export function assistantsWords(
  earlier: Sighting | undefined,
  next: Sighting,
  now: number,
): Sighting['byAssistant'] {
  const { record = {}, kind, written = [] } = next;
  const past = earlier?.byAssistant;
  if (!past && written.length === 0) return undefined;
  const before = earlier?.record ? wordsFrom(earlier.record, kind) : [];
  const isNew = (words: string): boolean => !before.includes(words) && isAmong(written, words);
  const all = wordsFrom(record, kind).filter((words) => words !== past?.formerName);
  const words = all.filter((it) => past?.words.includes(it) || isNew(it));
  if (words.length === 0) return undefined;
  const formerName = past ? past.formerName : earlier?.record && nameOf(earlier.record, kind)?.text;
  return { words, formerName, at: past && !words.some(isNew) ? past.at : now };
}
