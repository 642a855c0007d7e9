import { useId, useLayoutEffect, useRef, type ReactNode } from 'react';

export interface ModalProps {
  title: ReactNode;
  lead?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  onSubmit?: () => void;
  footer: ReactNode;
  children?: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back on closing. */
export function Modal({ title, lead, wide, onClose, onSubmit, footer, children }: ModalProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      className="modal"
      data-wide={wide}
      aria-labelledby={titleId}
      onClose={(event) => event.target === event.currentTarget && onClose()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
      >
        <header className="stack tight">
          <h2 id={titleId}>{title}</h2>
          {lead && <p className="soft">{lead}</p>}
        </header>
        {children && <div className="modal-body stack">{children}</div>}
        <footer>{footer}</footer>
      </form>
    </dialog>
  );
}
