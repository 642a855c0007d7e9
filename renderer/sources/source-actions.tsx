import { useState, type ReactNode } from 'react';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { useList } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { confirmLeaving } from '../ui/unsaved.ts';
import { CopyDialog } from './copy-dialog.tsx';
import { DocumentRow } from './document-row.tsx';
import { SignInRow } from './form/sign-in.tsx';

function CopyButton({ source }: { source: Source }): ReactNode {
  const [copying, setCopying] = useState(false);
  const [first, ...others] = useList('workspaces.list')?.filter(({ id }) => id !== source.workspaceId) ?? [];
  if (!first) return null;
  return (
    <>
      <Button onClick={() => confirmLeaving(() => setCopying(true))}>Copy to another workspace…</Button>
      {copying && (
        <CopyDialog source={source} workspaces={[first, ...others]} onClose={() => setCopying(false)} />
      )}
    </>
  );
}

export function SourceActions({ source }: { source: Source }): ReactNode {
  const { id, enabled } = source;
  const routes = routesOf(source);
  const toggle = useAction((call) => call(`${routes}.update`, { id, enabled: !enabled }));
  const remove = useAction(async (call) => {
    await confirmOrThrow({
      title: `Remove ${sourceTitle(source)}?`,
      body: [
        'Assistants lose its tools, and its permissions and rules are deleted. Its secrets and history stay.',
        ...(source.object === 'api' && !source.documentUrl && !source.sample
          ? ['Nova’s copy of its document is deleted too.']
          : []),
        ...(source.signedIn ? ['You are signed out of it.'] : []),
      ],
      confirm: 'Remove',
      destructive: true,
    });
    await call(`${routes}.delete`, { id });
  });
  const isSample = source.object === 'api' && source.sample;
  const hasDocument = source.object === 'api' && !isSample;
  const signsIn = source.auth.type === 'oauth';
  return (
    <>
      {(hasDocument || signsIn) && (
        <ul className="card rows">
          {hasDocument && <DocumentRow api={source} />}
          {signsIn && <SignInRow source={source} />}
        </ul>
      )}
      <div className="cluster wrap">
        <Button disabled={source.health === 'incomplete'} busy={toggle.busy} onClick={() => toggle.run()}>
          {enabled ? 'Turn off' : 'Turn on'}
        </Button>
        {!isSample && <CopyButton source={source} />}
        <Button busy={remove.busy} onClick={() => remove.run()}>
          Remove…
        </Button>
      </div>
    </>
  );
}
