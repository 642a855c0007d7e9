import type { Notice } from '../../../shared/contract/events.ts';
import { HOUR } from '../../../shared/limits.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Events } from '../../platform/events.ts';
import type { SourceRecord } from '../../sources/types.ts';

const QUIET_MS = HOUR;

/** Notices of one kind. However often a source gives cause, the person hears of it at most once an hour. */
export class SourceNotices {
  readonly #needs: { clock: Clock; events: Events };
  readonly #toldAt = new Map<string, number>();

  constructor(needs: { clock: Clock; events: Events }) {
    this.#needs = needs;
  }

  tell({ id, workspaceId }: SourceRecord, words: Omit<Notice, 'place'>): void {
    const now = this.#needs.clock.now();
    if (Math.abs(now - (this.#toldAt.get(id) ?? -Infinity)) < QUIET_MS) return;
    this.#toldAt.set(id, now);
    this.#needs.events.emit('notice', { ...words, place: { screen: 'sources', workspaceId, id } });
  }

  /** The person has dealt with the cause, so the next one is news. */
  settle(sourceId: string): void {
    this.#toldAt.delete(sourceId);
  }
}
