import type { ReactNode } from 'react';
import { PER_PROJECT } from '../../shared/contract/tool-servers.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import type { Source } from '../data/lists.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/marks.tsx';
import { toast } from '../ui/overlays.tsx';
import { listed } from '../ui/words.ts';

/** Offers a process for each session to those of the sources that were imported with one process for all. */
export function SessionOffer({ sources }: { sources: Source[] }): ReactNode {
  const servers = sources.filter((source) => source.object === 'tool_server' && source.suggestsSession);
  const names = listed(servers.map(sourceTitle));
  const answer = useAction(async (call, accepted: boolean) => {
    const change = accepted ? PER_PROJECT : ({ isolation: 'shared' } as const);
    for (const { id } of servers) await call('toolServers.update', { id, ...change });
    toast(
      accepted
        ? `Each session now gets its own ${names}.`
        : 'You can still change that in the source’s Settings, under Advanced.',
    );
  });
  if (servers.length === 0) return null;
  const one = servers.length === 1;
  return (
    <Callout tone="accent" title={`All your projects share ${names}.`}>
      Before {one ? 'it was' : 'they were'} imported, each session ran its own in its project folder, so that
      work in one project could not land in another.
      <div className="cluster callout-actions">
        <Button kind="primary" busy={answer.busy} onClick={() => answer.run(true)}>
          Give each session its own
        </Button>
        <Button disabled={answer.busy} onClick={() => answer.run(false)}>
          Keep sharing
        </Button>
      </div>
    </Callout>
  );
}
