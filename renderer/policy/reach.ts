import type { Reach } from '../../shared/contract/source-copies.ts';
import type { Access } from '../../shared/permissions.ts';
import { listed } from '../ui/words.ts';

export function mayDo(access: Access[]): string {
  if (access.length === 2) return 'read and make changes';
  return access[0] === 'read' ? 'read, but not make changes' : 'make changes, but not read';
}

/** A sentence for each group of assistants that can do the same with a new source. */
export function describeReach(reach: Reach[], verb: string): string[] {
  return Array.from(
    Map.groupBy(reach, ({ access }) => mayDo(access)),
    ([what, group]) => `${listed(group.map(({ name }) => name))} ${verb} ${what}.`,
  );
}
