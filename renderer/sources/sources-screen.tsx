import { Blocks, Braces, Globe, Plus, SquareTerminal, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { shorten } from '../../shared/text.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { useSources, type Source } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Row, Rows, Screen } from '../ui/layout.tsx';
import { Avatar, Badge, Status } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { AddSourceDialog } from './add/add-source-dialog.tsx';
import { SessionOffer } from './session-offer.tsx';
import { SourceScreen } from './source-screen.tsx';
import { healthOf, problemOf } from './wording.ts';

function iconOf(source: Source): LucideIcon {
  if (source.object === 'api') return Braces;
  return source.transport === 'stdio' ? SquareTerminal : Globe;
}

function summaryOf(source: Source): string {
  const problem = problemOf(source);
  return problem ? shorten(problem.replaceAll(/\s+/g, ' '), 200) : count(source.toolCount, 'tool');
}

export function SourcesScreen(): ReactNode {
  const { id, go } = usePlace();
  const sources = useSources();
  const [adding, setAdding] = useState(false);
  const addSample = useAction(async (call) =>
    go({ screen: 'sources', id: (await call('apis.addSample', {})).id }),
  );
  if (!sources) return null;
  const open = sources.find((source) => source.id === id);
  if (open) return <SourceScreen key={open.id} source={open} />;

  const add = (
    <Button kind="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add a source
    </Button>
  );
  return (
    <Screen
      title="Sources"
      lead="The apps and tools that your assistants reach through Nova."
      actions={sources.length > 0 && add}
    >
      {sources.length === 0 && (
        <Empty
          icon={Blocks}
          title="No sources yet"
          actions={
            <>
              {add}
              <Button busy={addSample.busy} onClick={() => addSample.run()}>
                Add the sample
              </Button>
            </>
          }
        >
          A source gives assistants something to do: read your files, open an issue, send an invoice. Add it
          once, and every assistant can use it as far as you allow.
        </Empty>
      )}
      <SessionOffer sources={sources} />
      <Rows>
        {sources.map((source) => (
          <Row
            key={source.id}
            leading={<Avatar of={iconOf(source)} />}
            title={
              <>
                <Visible text={sourceTitle(source)} />
                {source.object === 'api' && source.sample && <Badge label="Sample" tone="neutral" />}
              </>
            }
            detail={<Visible text={summaryOf(source)} />}
            onOpen={() => go({ screen: 'sources', id: source.id })}
          >
            {source.pendingChanges > 0 && <Badge label={`${source.pendingChanges} to review`} tone="warn" />}
            {source.faults.length > 0 && <Badge label={count(source.faults.length, 'fault')} tone="warn" />}
            <Status {...healthOf(source)} />
          </Row>
        ))}
      </Rows>
      {adding && <AddSourceDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}
