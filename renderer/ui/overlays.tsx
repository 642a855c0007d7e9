import { X } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { Button, IconButton } from './button.tsx';
import { Callout, type Tone } from './marks.tsx';
import { Modal } from './modal.tsx';
import { createStore } from './store.ts';
import { Visible } from './visible.tsx';

const TOAST_MS = 5000;

export interface Question {
  title: string;
  body: string[];
  confirm: string;
  /** The other button, where "Cancel" could be read as a yes. */
  decline?: string;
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

/** Shows a short message. It disappears by itself, so a failure goes to `showFailure` instead. */
export function toast(text: string, tone: Exclude<Tone, 'danger'> = 'good'): void {
  const notice = { text, tone };
  update({ notice });
  setTimeout(() => get().notice === notice && update({ notice: null }), TOAST_MS);
}

export function clearToast(): void {
  update({ notice: null });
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
          title={<Visible text={question.title} />}
          onClose={() => answer(false)}
          footer={
            <>
              <Button onClick={() => answer(false)}>{question.decline ?? 'Cancel'}</Button>
              <Button kind={question.destructive ? 'danger' : 'primary'} onClick={() => answer(true)}>
                {question.confirm}
              </Button>
            </>
          }
        >
          {question.body.map((paragraph) => (
            <p key={paragraph}>
              <Visible text={paragraph} shape="block" />
            </p>
          ))}
        </Modal>
      )}
      <div className="toast" role="status">
        {notice && (
          <Callout tone={notice.tone} action={<IconButton label="Dismiss" icon={X} onClick={clearToast} />}>
            {notice.text}
          </Callout>
        )}
      </div>
    </>
  );
}
