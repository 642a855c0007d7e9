import { PlugZap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/marks.tsx';
import { toast } from '../ui/overlays.tsx';
import { confirmLeaving, hasUnsaved } from '../ui/unsaved.ts';
import { Visible } from '../ui/visible.tsx';
import { count, duration } from '../ui/words.ts';
import { AUTH_LABELS } from './form/auth-fields.tsx';
import { SignInButton } from './form/sign-in.tsx';
import { NewKeyDialog } from './new-key-dialog.tsx';
import { canSignIn, healthOf, problemOf } from './wording.ts';

/** A test keeps no result of its own. It updates the status, which says what it found. */
export function TestButton({ source }: { source: Source }): ReactNode {
  const { id } = source;
  const name = sourceTitle(source);
  const routes = routesOf(source);
  const test = useAction(async (call) => {
    if (hasUnsaved()) return toast('Save or discard your changes first. A test uses what is saved.', 'warn');
    const report = await call(`${routes}.test`, { id }).catch((error: Error) => error);
    const tested = await call(`${routes}.get`, { id });
    if (tested.problem)
      return toast(
        report instanceof Error ? `The test of ${name} failed.` : `${name} answered, but needs you.`,
        'warn',
      );
    // A failure that is no part of the status, as of a source that is off or a document that has moved.
    if (report instanceof Error) throw report;
    const answered = `${name} answered in ${duration(report.latencyMs)}, with ${count(report.toolCount, 'tool')}.`;
    return toast(tested.health === 'reachable' ? `${answered} Try one to see that it works.` : answered);
  });
  return (
    <Button icon={PlugZap} busy={test.busy} onClick={() => test.run()}>
      Test
    </Button>
  );
}

/** Offers what would mend a refusal, where that takes one step. */
function Remedy({ source }: { source: Source }): ReactNode {
  const { health, auth, signedIn } = source;
  const [replacing, setReplacing] = useState(false);
  if (health === 'refused' ? canSignIn(source) : auth.type === 'oauth' && !signedIn)
    return <SignInButton source={source} kind="primary" />;
  if (health !== 'refused' || !('secretId' in auth)) return null;
  const noun = AUTH_LABELS[auth.type].secret.toLowerCase();
  return (
    <>
      <Button kind="primary" onClick={() => confirmLeaving(() => setReplacing(true))}>
        Replace the {noun}…
      </Button>
      {replacing && <NewKeyDialog source={source} noun={noun} onClose={() => setReplacing(false)} />}
    </>
  );
}

/** Why a source has its status, and what the person can do about it. */
export function StatusDetails({ source }: { source: Source }): ReactNode {
  const { health, auth } = source;
  const problem = problemOf(source);
  if (health === 'reading') {
    const progress = source.object === 'api' ? source.progress : null;
    return (
      <Callout tone="accent" role="status" title="Reading the API’s document.">
        {progress && `${progress.done.toLocaleString()} of ${count(progress.total, 'operation')}.`}
        <progress aria-label="Operations read" value={progress?.done} max={progress?.total} />
      </Callout>
    );
  }
  if (!problem) return null;
  return (
    <Callout tone={healthOf(source).tone} role="status" action={<Remedy source={source} />}>
      <div className="faults" tabIndex={0}>
        <Visible text={problem} shape="block" />
      </div>
      {health === 'refused' && auth.type === 'none' && (
        <p className="hint">If you have a token or key, enter it under Settings.</p>
      )}
    </Callout>
  );
}
