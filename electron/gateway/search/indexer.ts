import { setImmediate as nextTurn } from 'node:timers/promises';
import { SearchIndex, type FieldTerms } from '../../store/search-index.ts';
import type { Segment } from './corpus.ts';
import { analyse, type Entry, type SearchSource } from './documents.ts';

/** Small enough that a call which arrives meanwhile waits a few milliseconds at most. */
const ROWS_A_TURN = 32;

/** Makes the index hold this revision of a source, and returns its segment's id. */
export async function indexSource(index: SearchIndex, source: SearchSource): Promise<number> {
  const revision = JSON.stringify([source.revision, source.name, source.about]);
  const known = index.segmentsOf(source.id).find((segment) => segment.revision === revision);
  if (known) return known.id;

  await dropSource(index, source.id);
  const segment = index.begin(source.id);
  const entries: Entry[] = [];
  let batch: FieldTerms[] = [];
  for (const { entry, terms } of analyse(source)) {
    entries.push(entry);
    if (batch.push(terms) < ROWS_A_TURN) continue;
    index.add(segment, entries.length - batch.length, batch);
    batch = [];
    await nextTurn();
  }
  index.add(segment, entries.length - batch.length, batch);
  index.finish(segment, revision, entries);
  return segment;
}

export async function dropSource(index: SearchIndex, sourceId: string): Promise<void> {
  for (const { id } of index.segmentsOf(sourceId)) {
    while (!index.shrink(id, 8 * ROWS_A_TURN)) await nextTurn();
  }
}

export function readSegment(index: SearchIndex, id: number): Segment<Entry> {
  return { id, entries: index.contentsOf(id) as Entry[] };
}
