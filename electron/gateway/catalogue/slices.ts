import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '../../store/store.ts';

const SLICE_MS = 8;

interface SlicedWork<Item> {
  items: Item[];
  handle: (item: Item) => void;
  afterCommit?: () => void;
}

/** Changes a source's pins in short transactions, so that calls are not held up. Stops if the source is deleted. */
export async function writeInSlices<Item>(
  store: Store,
  sourceId: string,
  { items, handle, afterCommit }: SlicedWork<Item>,
): Promise<void> {
  const queue = items.values();
  while (store.sources.get(sourceId)) {
    const done = store.database.write(() => runSlice(queue, handle), { durable: false });
    afterCommit?.();
    if (done) return;
    await nextTurn();
  }
}

/** Handles items for up to `SLICE_MS`. Returns true once the queue is empty. */
function runSlice<Item>(queue: Iterator<Item>, handle: (item: Item) => void): boolean {
  const deadline = performance.now() + SLICE_MS;
  while (performance.now() < deadline) {
    const next = queue.next();
    if (next.done) return true;
    handle(next.value);
  }
  return false;
}
