import { FlaskConical } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { NEVER_TOUCH_SECRETS } from '../../shared/rules/ready-made.ts';
import { FoundAssistants } from '../assistants/found-assistants.tsx';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { usePlace } from '../data/place.ts';
import { useList } from '../data/queries.ts';
import { guardsSecrets, SECRETS_OFFER } from '../rules/offered-rules.tsx';
import { Button } from '../ui/button.tsx';
import { Toggle } from '../ui/choices.tsx';
import { RowContent, Section } from '../ui/layout.tsx';
import { Logo } from '../ui/logo.tsx';
import { Avatar } from '../ui/marks.tsx';
import { SampleTour } from './sample-tour.tsx';
import './first-run.css';

export function FirstRun(): ReactNode {
  const { go } = usePlace();
  const assistants = useList('assistants.list');
  const [startAtLogin, setStartAtLogin] = useState(true);
  const rules = useList('rules.list', { all: true });
  const [guardSecrets, setGuardSecrets] = useState(true);
  const [touring, setTouring] = useState(false);
  const [toured, setToured] = useState(false);
  const finish = useAction(async (call) => {
    await request('setStartAtLogin', startAtLogin);
    if (guardSecrets && !rules?.some(guardsSecrets)) await call('rules.create', NEVER_TOUCH_SECRETS);
    await call('settings.update', { firstRunDone: true });
    go({ screen: toured ? 'activity' : 'sources' });
  });
  const endTour = (completed: boolean): void => {
    setTouring(false);
    setToured(toured || completed);
  };
  if (touring) return <SampleTour onDone={endTour} />;
  return (
    <div className="screen first-run">
      <header className="welcome">
        <Logo />
        <h1>Welcome to Nova</h1>
        <p className="soft">
          Your assistants reach their tools through Nova. You decide what each may use, when, and what needs
          your yes first.
        </p>
        <p className="hint">
          Nova does not cover an assistant’s own tools, such as editing files or running commands, or servers
          that bypass Nova.
        </p>
      </header>
      <div className="card">
        <RowContent
          leading={<Avatar of={FlaskConical} />}
          title="See how it works"
          detail="One minute with a made-up business. No account needed."
        >
          <Button kind={toured ? undefined : 'primary'} onClick={() => setTouring(true)}>
            {toured ? 'Try it again' : 'Try the sample'}
          </Button>
        </RowContent>
      </div>
      <Section title="Your assistants">{assistants && <FoundAssistants assistants={assistants} />}</Section>
      <div className="card padded">
        <Toggle
          label={SECRETS_OFFER.text}
          hint={SECRETS_OFFER.detail}
          checked={guardSecrets}
          onChange={setGuardSecrets}
        />
      </div>
      <footer className="card cluster finish">
        <Toggle
          label="Start Nova when I log in"
          hint="It waits in the tray, where assistants can reach it."
          checked={startAtLogin}
          onChange={setStartAtLogin}
        />
        <Button kind={toured ? 'primary' : undefined} busy={finish.busy} onClick={() => finish.run()}>
          Open Nova
        </Button>
      </footer>
    </div>
  );
}
