import { useState, type ReactNode } from 'react';
import type { Call } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/marks.tsx';
import { Modal, type ModalProps } from '../ui/modal.tsx';
import { confirmLosing, useUnsavedMark } from '../ui/unsaved.ts';
import { useSubmission } from './submission.ts';
import { useEdited } from './use-edited.ts';

type DialogProps = Omit<ModalProps, 'footer' | 'form' | 'locked'>;

interface FormDialogProps extends DialogProps {
  submit: string;
  cancel?: string;
  disabled?: boolean;
  /** If it fails, the dialog shows the error and keeps what was typed. Otherwise it closes, unless `staysOpen`. */
  onSubmit: (call: Call) => Promise<unknown>;
  staysOpen?: boolean;
  /** Submitting saves nothing, as in a search, so the person may go on typing or leave meanwhile. */
  savesNothing?: boolean;
  /** Whether leaving would lose something. Left out, it is whether a field has been edited. */
  unsaved?: boolean;
  /** Stays in view above the buttons, however far the dialog is scrolled. */
  warning?: ReactNode;
  /** Names the current form in a dialog that has several. An error shows only on the form that caused it. */
  form?: string;
}

/** While it saves, it can be neither edited nor left. Esc asks before it drops edits, and Cancel before long ones. */
export function FormDialog({
  submit,
  cancel = 'Cancel',
  disabled,
  onSubmit,
  staysOpen,
  savesNothing,
  unsaved,
  warning,
  form,
  onClose,
  ...modal
}: FormDialogProps): ReactNode {
  const [sentForm, setSentForm] = useState(form);
  const [saved, setSaved] = useState(false);
  const { edited, holdsWriting, handlers, reset } = useEdited();
  const submission = useSubmission(async (call) => {
    setSentForm(form);
    await onSubmit(call);
    if (!savesNothing) {
      reset();
      setSaved(true);
    }
    if (!staysOpen) onClose();
  });
  const saving = submission.busy && !savesNothing;
  const loss = (saved ? edited : (unsaved ?? edited)) && 'edits';
  useUnsavedMark(saving ? 'saving' : loss);
  return (
    <Modal
      {...modal}
      locked={saving}
      form={{ ...handlers, onSubmit: submission.onSubmit }}
      onClose={() => saving || confirmLosing(loss, onClose)}
      footer={
        <>
          {warning}
          <Problem error={sentForm === form ? submission.error : null} />
          <Button disabled={saving} onClick={() => confirmLosing(holdsWriting() && loss, onClose)}>
            {cancel}
          </Button>
          <Button type="submit" kind="primary" busy={submission.busy} disabled={disabled && !submission.busy}>
            {submit}
          </Button>
        </>
      }
    />
  );
}

export function InfoDialog(props: DialogProps): ReactNode {
  return <Modal {...props} footer={<Button onClick={props.onClose}>Done</Button>} />;
}
