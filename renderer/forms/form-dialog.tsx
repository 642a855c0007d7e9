import { useState, type ReactNode } from 'react';
import { useAction, type Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/marks.tsx';
import { Modal, type ModalProps } from '../ui/modal.tsx';

interface FormDialogProps extends Omit<ModalProps, 'footer' | 'onSubmit'> {
  submit: string;
  cancel?: string;
  disabled?: boolean;
  /** If it fails, the dialog shows the error and keeps what was typed. Otherwise it closes, unless `staysOpen`. */
  onSubmit: (call: Call) => Promise<unknown>;
  staysOpen?: boolean;
  /** Names the current form in a dialog that has several. An error shows only on the form that caused it. */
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
