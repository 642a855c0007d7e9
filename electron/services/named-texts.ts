import { isoTime, type Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import type { Owned } from '../store/record-types.ts';
import type { Records } from '../store/records.ts';
import { collection, type CollectionHandlers } from './collection.ts';
import { assertNameFree, given, owned, type Actor } from './service.ts';

type Shown<Fields, Name> = Fields & { id: string; workspaceId: string; object: Name; createdAt: string };

interface Handlers<Fields, Name> extends CollectionHandlers<Shown<Fields, Name>, Name> {
  create: (fields: Fields, actor: Actor) => Shown<Fields, Name>;
  update: (
    fields: { id: string } & { [Key in keyof Fields]?: Fields[Key] | undefined },
    actor: Actor,
  ) => Shown<Fields, Name>;
}

/** The handlers for skills and prompts, which are both texts with a name that is unique in the workspace. */
export function namedTexts<Fields extends { name: string }, Name extends 'skill' | 'prompt'>(
  clock: Clock,
  records: Records<Owned & Fields>,
  object: Name,
  reservedNames: string[] = [],
): Handlers<Fields, Name> {
  function present(record: Owned & Fields): Shown<Fields, Name> {
    return { ...record, object, createdAt: isoTime(record.createdAt) };
  }

  function save(record: Owned & Fields): Shown<Fields, Name> {
    assertNameFree(
      [...records.in(record.workspaceId), ...reservedNames.map((name) => ({ id: '', name }))],
      record,
    );
    return present(records.put(record));
  }

  return {
    ...collection({ records, object, present }),
    create: (fields, { workspaceId }) =>
      save({ id: newId(object), workspaceId, ...fields, createdAt: clock.now() }),
    update: (fields, actor) => save({ ...owned(records, object, fields.id, actor), ...given(fields) }),
  };
}
