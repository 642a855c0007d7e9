import { Moon, Pause } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Overview } from '../../shared/contract/settings.ts';
import { plainText } from '../../shared/plain-words.ts';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/marks.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { confirmLeaving } from '../ui/unsaved.ts';
import { moment } from '../ui/words.ts';

function Recovery({
  recovery: { damagedFile, backup },
}: {
  recovery: NonNullable<Overview['recovery']>;
}): ReactNode {
  const [dismissed, setDismissed] = useState(false);
  const restore = useAction(async (_call, takenAt: string) => {
    await confirmOrThrow({
      title: 'Restore the backup?',
      body: [
        `Nova goes back to the set-up and history that it had at ${moment(takenAt)}. Whatever came later leaves Nova: assistants, sources, secrets and activity, and servers that you brought in from an assistant.`,
        'Tokens and standing rules that you revoked since then work again. Calls in progress are cut off, and waiting requests are withdrawn.',
        'The present database is not deleted, but set aside in the data folder.',
      ],
      destructive: true,
      confirm: 'Restore and restart',
    });
    await request('restoreBackup');
  });
  if (dismissed) return null;
  return (
    <Callout
      tone="danger"
      role="alert"
      title="Nova’s database was damaged or missing, so it started with an empty one."
      action={
        <>
          {backup && (
            <Button kind="primary" busy={restore.busy} onClick={() => restore.run(backup.takenAt)}>
              Restore backup…
            </Button>
          )}
          <Button onClick={() => setDismissed(true)}>Dismiss</Button>
        </>
      }
    >
      {backup ? `The latest backup is from ${moment(backup.takenAt)}.` : 'There is no backup.'} Anything that
      was left of the file is kept at <code>{damagedFile}</code>
    </Callout>
  );
}

export function Banners({ overview }: { overview: Overview }): ReactNode {
  const resume = useAction((call) => call('settings.update', { paused: false }));
  const comeBack = useAction((call) => call('settings.update', { away: false }));
  const unlock = useAction(async (call) => {
    const { secretProblem } = await call('settings.unlockSecrets', {});
    if (!secretProblem) return toast('Secrets are unlocked.');
    await confirmOrThrow({
      title: 'Secrets are still locked',
      body: ['Unlock the keychain, then restart Nova so that it can ask afresh. No secret is lost.'],
      confirm: 'Restart Nova',
    });
    return confirmLeaving(() => void request('restartApp'));
  });
  return (
    <div className="banners">
      {overview.recovery && <Recovery recovery={overview.recovery} />}
      {overview.storageProblem && (
        <Callout tone="danger" role="alert" title="Nova cannot save.">
          {plainText(overview.storageProblem)}
        </Callout>
      )}
      {overview.secretProblem && (
        <Callout
          tone="warn"
          role="alert"
          title="Secrets are locked."
          action={
            <Button busy={unlock.busy} onClick={() => unlock.run()}>
              Try again
            </Button>
          }
        >
          {plainText(overview.secretProblem)}
        </Callout>
      )}
      {overview.away && (
        <Callout
          tone="accent"
          icon={Moon}
          title="Nova counts you as away."
          action={<Button onClick={() => comeBack.run()}>I’m back</Button>}
        >
          It shows no prompts, and keeps requests for you.
        </Callout>
      )}
      {overview.paused && (
        <Callout
          tone="warn"
          icon={Pause}
          title="Every call through Nova is paused."
          action={<Button onClick={() => resume.run()}>Resume</Button>}
        >
          An assistant’s own tools, and servers that bypass Nova, still work.
        </Callout>
      )}
    </div>
  );
}
