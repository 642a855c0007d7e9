import type { ReactNode } from 'react';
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
}

export function FormDialog({
  submit,
  cancel = 'Cancel',
  disabled,
  onSubmit,
  staysOpen,
  ...modal
}: FormDialogProps): ReactNode {
  const action = useAction(async (call) => {
    await onSubmit(call);
    if (!staysOpen) modal.onClose();
  }, 'inline');
  return (
    <Modal
      {...modal}
      onSubmit={() => action.run()}
      footer={
        <>
          <Problem error={action.error} />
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
