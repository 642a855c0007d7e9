import type { Page, Paging } from '../../shared/contract/route.ts';
import type { Records, StoredRecord } from '../store/records.ts';
import { owned, paginate, type Actor } from './service.ts';

type Kind = Parameters<typeof owned>[1];

interface Collection<Item extends StoredRecord, Shown, Name extends Kind> {
  records: Records<Item>;
  object: Name;
  present: (item: Item) => Shown;
  /** Replaces the default, which only deletes the record. */
  remove?: (item: Item, actor: Actor) => void | Promise<void>;
}

export interface CollectionHandlers<Shown, Name> {
  list: (input: Paging, actor: Actor) => Page<Shown>;
  get: (input: { id: string }, actor: Actor) => Shown;
  delete: (input: { id: string }, actor: Actor) => Promise<{ id: string; object: Name; deleted: true }>;
}

/** The list, get and delete handlers, limited to the actor's workspace. */
export function collection<Item extends StoredRecord, Shown, Name extends Kind>({
  records,
  object,
  present,
  remove = ({ id }) => records.delete(id),
}: Collection<Item, Shown, Name>): CollectionHandlers<Shown, Name> {
  return {
    list: (paging, actor) => paginate(records.in(actor.workspaceId), paging, present),
    get: ({ id }, actor) => present(owned(records, object, id, actor)),
    async delete({ id }, actor) {
      await remove(owned(records, object, id, actor), actor);
      return { id, object, deleted: true };
    },
  };
}
