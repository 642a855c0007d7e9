import { X } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { Button, IconButton } from './button.tsx';
import { Callout, type Tone } from './marks.tsx';
import { Modal } from './modal.tsx';
import { createStore } from './store.ts';

const TOAST_MS = 5000;

interface Question {
  title: string;
  body: string[];
  confirm: string;
  destructive?: boolean;
}

interface State {
  question: (Question & { answer: (yes: boolean) => void }) | null;
  notice: { text: string; tone: Tone } | null;
}

const { get, update, subscribe } = createStore<State>({ question: null, notice: null });

/** The person said no, which ends an action without being a failure. */
export class Declined extends Error {}

export function ask(question: Question): Promise<boolean> {
  get().question?.answer(false);
  return new Promise((answer) => update({ question: { ...question, answer } }));
}

/** Asks before going on, and throws `Declined` on a no. */
export async function confirmOrThrow(question: Question): Promise<void> {
  if (!(await ask(question))) throw new Declined();
}

/** Shows a short message. An error stays until it is dismissed; the others disappear by themselves. */
export function toast(text: string, tone: Tone = 'good'): void {
  const notice = { text, tone };
  update({ notice });
  if (tone !== 'danger') setTimeout(() => get().notice === notice && update({ notice: null }), TOAST_MS);
}

export function Overlays(): ReactNode {
  const { question, notice } = useSyncExternalStore(subscribe, get);
  const answer = (yes: boolean): void => {
    question?.answer(yes);
    update({ question: null });
  };
  return (
    <>
      {question && (
        <Modal
          title={question.title}
          onClose={() => answer(false)}
          footer={
            <>
              <Button onClick={() => answer(false)}>Cancel</Button>
              <Button kind={question.destructive ? 'danger' : 'primary'} onClick={() => answer(true)}>
                {question.confirm}
              </Button>
            </>
          }
        >
          {question.body.map((paragraph) => (
            <p key={paragraph}>{paragraph}</p>
          ))}
        </Modal>
      )}
      <div className="toast" role="status">
        {notice && (
          <Callout
            tone={notice.tone}
            action={<IconButton label="Dismiss" icon={X} onClick={() => update({ notice: null })} />}
          >
            {notice.text}
          </Callout>
        )}
      </div>
    </>
  );
}
