import { useState, type ReactNode } from 'react';
import { useAction, type Call } from '../data/actions.ts';
import { Button } from './button.tsx';
import { Problem } from './marks.tsx';
import { Modal, type ModalProps } from './modal.tsx';

interface FormDialogProps extends Omit<ModalProps, 'footer' | 'onSubmit'> {
  submit: string;
  cancel?: string;
  disabled?: boolean;
  /** A failure is shown with everything typed still there. Success closes the dialog, unless it leads to another step. */
  onSubmit: (call: Call) => Promise<unknown>;
  staysOpen?: boolean;
  /** For a dialog that holds several forms: a failure shows only with the one that was sent. */
  form?: string;
}

export function FormDialog({
  submit,
  cancel = 'Cancel',
  disabled,
  onSubmit,
  staysOpen,
  form,
  ...modal
}: FormDialogProps): ReactNode {
  const [sentForm, setSentForm] = useState(form);
  const action = useAction(async (call) => {
    setSentForm(form);
    await onSubmit(call);
    if (!staysOpen) modal.onClose();
  }, 'inline');
  return (
    <Modal
      {...modal}
      onSubmit={() => action.run()}
      footer={
        <>
          <Problem error={sentForm === form ? action.error : null} />
          <Button onClick={modal.onClose}>{cancel}</Button>
          <Button type="submit" kind="primary" busy={action.busy} disabled={disabled}>
            {submit}
          </Button>
        </>
      }
    />
  );
}

export function InfoDialog(props: Omit<ModalProps, 'footer'>): ReactNode {
  return <Modal {...props} footer={<Button onClick={props.onClose}>Done</Button>} />;
}
