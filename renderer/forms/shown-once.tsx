import { useState, type ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/marks.tsx';
import { Modal, type ModalProps } from '../ui/modal.tsx';
import { confirmLosing, useUnsavedMark } from '../ui/unsaved.ts';
import { Copyable } from './copyable.tsx';

interface ShownOnceProps extends Pick<ModalProps, 'title' | 'lead' | 'wide' | 'onClose' | 'children'> {
  label: string;
  text: string;
}

/** A token or a signing secret. Until it has been copied, only Done closes the dialog without asking. */
export function ShownOnce({ label, text, children, onClose, ...modal }: ShownOnceProps): ReactNode {
  const [copied, setCopied] = useState(false);
  const loss = !copied && 'shownOnce';
  useUnsavedMark(loss);
  return (
    <Modal
      {...modal}
      onClose={() => confirmLosing(loss, onClose)}
      footer={<Button onClick={onClose}>Done</Button>}
    >
      <Callout tone="warn" title="Copy it now.">
        Nova shows it only once.
      </Callout>
      {children}
      <Copyable label={label} text={text} onCopied={() => setCopied(true)} />
    </Modal>
  );
}
