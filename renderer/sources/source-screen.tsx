import { useState, type ReactNode } from 'react';
import { plainText } from '../../shared/plain-words.ts';
import { sourceTitle } from '../../shared/titles.ts';
import type { Source } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { useRoute } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Tabs } from '../ui/choices.tsx';
import { Screen } from '../ui/layout.tsx';
import { Badge, Callout, Status } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { WantedHosts } from './api-hosts.tsx';
import { DocumentNews } from './document-changes.tsx';
import { MissingValues } from './missing-values.tsx';
import { PlainCredentials } from './plain-credentials.tsx';
import { ReviewDialog } from './review-dialog.tsx';
import { SessionOffer } from './session-offer.tsx';
import { SourceSettings } from './source-settings.tsx';
import { StatusDetails, TestButton } from './source-status.tsx';
import { ToolList } from './tool-list.tsx';
import { addressOf, healthOf } from './wording.ts';
import './sources.css';

function ErrorOutput({ id }: { id: string }): ReactNode {
  const output = useRoute('toolServers.stderr', { id });
  if (!output) return null;
  if (!output.text)
    return <p className="nothing-yet">The program has written nothing to its error output (stderr).</p>;
  return (
    <pre className="card padded output">
      <Visible text={output.text} shape="block" />
    </pre>
  );
}

export function SourceScreen({ source }: { source: Source }): ReactNode {
  const { go } = usePlace();
  const [reviewing, setReviewing] = useState(false);
  return (
    <Screen
      back={{ label: 'Sources', go: () => go({ screen: 'sources' }) }}
      title={
        <>
          <Visible text={sourceTitle(source)} />
          {source.object === 'api' && source.sample && <Badge label="Sample" tone="neutral" />}
        </>
      }
      lead={
        <div className="cluster">
          <Status {...healthOf(source)} />·
          <span className="truncate">
            <Visible text={addressOf(source)} />
          </span>
        </div>
      }
      actions={<TestButton source={source} />}
    >
      <StatusDetails source={source} />
      <MissingValues source={source} />
      <PlainCredentials source={source} />
      <SessionOffer sources={[source]} />
      {source.object === 'api' && <DocumentNews api={source} />}
      {source.pendingChanges > 0 && (
        <Callout
          tone="warn"
          title={`${count(source.pendingChanges, 'tool is', 'tools are')} new or changed.`}
          action={<Button onClick={() => setReviewing(true)}>Review…</Button>}
        >
          Until you accept them they count as making changes, and a changed tool asks you every time.
        </Callout>
      )}
      {source.object === 'api' && <WantedHosts api={source} />}
      {source.faults.length > 0 && (
        <Callout tone="warn" title={`${count(source.faults.length, 'fault')}.`}>
          <ul className="faults" tabIndex={0}>
            {source.faults.map((fault, index) => (
              <li key={index}>
                <Visible text={plainText(fault)} shape="block" />
              </li>
            ))}
          </ul>
        </Callout>
      )}
      <Tabs
        label="Source"
        panels={{
          Tools:
            source.health === 'reading' ? (
              <p className="nothing-yet">Its tools appear here in a moment.</p>
            ) : (
              <ToolList source={source} />
            ),
          Settings: <SourceSettings source={source} />,
          'Error output': source.object === 'tool_server' && source.transport === 'stdio' && (
            <ErrorOutput id={source.id} />
          ),
        }}
      />
      {reviewing && <ReviewDialog source={source} onClose={() => setReviewing(false)} />}
    </Screen>
  );
}
