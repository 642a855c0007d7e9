import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { request } from '../data/bridge.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Decision } from './decision.tsx';
import { useInbox } from './use-inbox.ts';
import './prompt.css';

const dismiss = (): void => void request('dismissPrompt');

export function Prompt(): ReactNode {
  const inbox = useInbox();
  const [chosenId, setChosenId] = useState<string>();
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      // A key held down since the last request must not answer this one.
      if (event.repeat && event.target instanceof HTMLButtonElement && event.key !== 'Tab')
        event.preventDefault();
      if (event.key === 'Escape') dismiss();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  if (!inbox) return null;
  const index = Math.max(
    0,
    inbox.findIndex(({ id }) => id === chosenId),
  );
  const approval = inbox[index];
  if (!approval)
    return (
      <main className="prompt done">
        <h1>Nothing is waiting</h1>
      </main>
    );

  const step = (by: number): void => setChosenId(inbox.at((index + by) % inbox.length)?.id);
  return (
    <Decision key={approval.id} approval={approval}>
      {inbox.length > 1 && (
        <nav className="cluster pager" aria-label="Waiting requests">
          <IconButton label="Previous request" icon={ChevronLeft} onClick={() => step(-1)} />
          {index + 1} of {inbox.length}
          <IconButton label="Next request" icon={ChevronRight} onClick={() => step(1)} />
        </nav>
      )}
      <Button kind="quiet" title="Keep it waiting in Nova (Esc)" onClick={dismiss}>
        Later
      </Button>
    </Decision>
  );
}
