import {
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  type ComponentProps,
  type ReactNode,
} from 'react';
import { Failure } from './failure.tsx';
import { openDialogs } from './open-dialogs.ts';

export interface ModalProps {
  title: ReactNode;
  lead?: ReactNode;
  wide?: boolean;
  /** Called on Esc. The dialog stays for as long as it is rendered. */
  onClose: () => void;
  form?: ComponentProps<'form'>;
  /** Disables every control between the title and the footer. */
  locked?: boolean;
  footer: ReactNode;
  children?: ReactNode;
}

function asksToClose({ key, repeat, isComposing, target }: KeyboardEvent): boolean {
  const clearsSearch = target instanceof HTMLInputElement && target.type === 'search' && target.value !== '';
  return key === 'Escape' && !repeat && !isComposing && !clearsSearch;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back on closing. */
export function Modal({ title, lead, wide, onClose, form, locked, footer, children }: ModalProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    openDialogs.update({ ids: [...openDialogs.get().ids, id] });
    return () => {
      element?.close();
      openDialogs.update({ ids: openDialogs.get().ids.filter((other) => other !== id) });
    };
  }, [id]);
  // The browser's own handling of Esc cannot be refused twice in a row.
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!asksToClose(event) || openDialogs.get().ids.at(-1) !== id) return;
    event.stopImmediatePropagation();
    onClose();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
  return (
    <dialog ref={dialog} className="modal" data-wide={wide} aria-labelledby={id} closedby="none">
      <form onSubmit={(event) => event.preventDefault()} {...form}>
        <header className="stack tight">
          <h2 id={id}>{title}</h2>
          {lead && <p className="soft">{lead}</p>}
        </header>
        {children && (
          <div className="modal-body stack" tabIndex={locked ? 0 : undefined}>
            <fieldset className="lock" role="none" disabled={locked}>
              {children}
            </fieldset>
          </div>
        )}
        <footer>
          <Failure dialogId={id} />
          {footer}
        </footer>
      </form>
    </dialog>
  );
}
