import { setImmediate as nextTurn } from 'node:timers/promises';
import { sha256 } from '../../platform/ids.ts';
import { SEGMENT_ROWS, type SearchIndex } from '../../store/search-index.ts';
import type { Segment } from './corpus.ts';
import { analyseSource, type Entry, type SearchSource } from './documents.ts';
import { TOPICS } from './vocabulary/topics.ts';
import { STOP_WORDS } from './vocabulary/weak-words.ts';

/** These lists shape the indexed terms, so editing one makes every source out of date. */
const VOCABULARY_REVISION = sha256(TOPICS + STOP_WORDS);
/** Small enough that a call which arrives meanwhile waits a few milliseconds at most. */
const ROWS_A_TURN = 32;

/** Makes the index hold this revision of a source, and returns its segment's id. */
export async function indexSource(index: SearchIndex, source: SearchSource): Promise<number> {
  const revision = sha256(JSON.stringify([source.revision, source.name, source.about, VOCABULARY_REVISION]));
  const known = index.segmentsOf(source.id).find((segment) => segment.revision === revision);
  if (known) return known.id;

  await dropSource(index, source.id);
  const segment = index.begin(source.id);
  const entries: Entry[] = [];
  const vocabulary = new Set<string>();
  let batch: string[][][] = [];
  for (const { entry, analysis } of analyseSource(source)) {
    if (entries.length === SEGMENT_ROWS) break;
    for (const term of analysis.vocabulary) vocabulary.add(term);
    entries.push(entry);
    if (batch.push(analysis.fields) < ROWS_A_TURN) continue;
    index.add(segment, entries.length - batch.length, batch);
    batch = [];
    await nextTurn();
  }
  index.add(segment, entries.length - batch.length, batch);
  index.finish(segment, revision, { entries, vocabulary: [...vocabulary] });
  return segment;
}

export async function dropSource(index: SearchIndex, sourceId: string): Promise<void> {
  for (const { id } of index.segmentsOf(sourceId)) {
    while (!index.shrink(id, 8 * ROWS_A_TURN)) await nextTurn();
  }
}

export function readSegment(index: SearchIndex, id: number): Segment<Entry> {
  return { ...(index.contentsOf(id) as Omit<Segment<Entry>, 'id'>), id };
}
