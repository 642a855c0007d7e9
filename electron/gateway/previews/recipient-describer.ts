import type { Warning } from '../../../shared/contract/previews.ts';
import { MiB } from '../../../shared/limits.ts';
import { addressesIn, recipientsIn } from '../../../shared/calls/recipients.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import { shortHash } from '../../platform/ids.ts';
import type { SourceRecord } from '../../sources/types.ts';
import type { SightingScope } from '../../store/sighting-table.ts';
import type { Store } from '../../store/store.ts';
import { allBlocks, textOf } from '../results/content.ts';
import type { Describer } from './describer.ts';

const MOST_ADDRESSES = 2000;
const SEARCHED_CHARS = MiB;
const VARIANT = 'address';

/** An address means the same in all of a workspace's sources. Its sighting holds the first source that showed it. */
function scopeOf({ id, workspaceId }: SourceRecord): SightingScope {
  return { sourceId: id, key: shortHash(workspaceId) };
}

/** Says where a call goes, and warns of an address that no write has gone to, as one planted in a result would be. */
export function recipientDescriber(store: Store): Describer {
  function warningOf(source: SourceRecord, address: string, argument: string): Warning {
    const { sightings } = store.remembered.in(source.workspaceId);
    const firstId = sightings.get(scopeOf(source), address, VARIANT)?.body;
    const first = firstId !== undefined && firstId !== source.id && store.sources.get(firstId);
    const origin = first ? ` It first appeared in a result from ${sourceTitle(first)}.` : '';
    return { code: 'new_recipient', argument, text: `Nothing has been sent to ${address} before.${origin}` };
  }

  return {
    describe({ operation: { source, name, effect }, values }) {
      const recipients = recipientsIn(values).slice(0, MOST_ADDRESSES);
      const [first] = recipients;
      if (!first) return {};
      const warnings = recipients
        .filter(({ address }) => !store.recipients.has(source.workspaceId, address))
        .map(({ address, argument }) => warningOf(source, address, argument.pointer));
      const isPage = !first.address.includes('@');
      const mailed = new Set(
        recipients.map(({ address }) => address).filter((address) => address.includes('@')),
      );
      // A browser has one hint for all that it does.
      const onlyVisits = isPage && effect === 'destroys' && /navigate|goto|visit/i.test(name);
      return {
        subject: isPage ? first.argument.value : [...mailed].slice(0, 10).join(', '),
        warnings,
        effect: onlyVisits ? 'unknown' : undefined,
      };
    },

    *learn({ operation: { source, readOnly }, values }, { result, at }) {
      if (!result) return;
      const own = new Set(
        recipientsIn(values)
          .slice(0, MOST_ADDRESSES)
          .map(({ address }) => address),
      );
      if (!readOnly) for (const address of own) yield store.recipients.add(source.workspaceId, address, at);
      const text = allBlocks(result)
        .map((block) => textOf(block)?.slice(0, SEARCHED_CHARS))
        .join('\n');
      // In JSON, a line may end just before an address.
      const searched = text.slice(0, SEARCHED_CHARS).replaceAll(/\\[nrt"]/g, ' ');
      for (const address of addressesIn(searched).slice(0, MOST_ADDRESSES)) {
        const { sightings } = store.remembered.in(source.workspaceId);
        if (!own.has(address) && !sightings.get(scopeOf(source), address, VARIANT))
          sightings.put(scopeOf(source), { id: address, variant: VARIANT, seenAt: at, body: source.id });
        yield;
      }
    },
  };
}
